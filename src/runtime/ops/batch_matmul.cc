// BATCH_MATMUL: a product for each index of the leading axes, which broadcast.

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/parallel.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/operators/elementwise/loop_plan.h"
#include "src/operators/matmul/plan.h"
#include "src/operators/matmul/requantize_sums.h"
#include "src/runtime/node_context.h"

namespace kernsmith {
namespace {

// A band of 8-bit rows keeps its int32 sums in L2, but is tall enough to repay packing B.
constexpr size_t kBandSums = size_t{1} << 16;
constexpr size_t kLeastBandRows = 48;

Shape BatchAxes(const Tensor& matrices) {
  return {matrices.shape.begin(), matrices.shape.end() - 2};
}

// Which of an operand's matrices the output's matrix `index` takes.
size_t MatrixIndex(const Shape& own, const Shape& all, size_t index) {
  size_t result = 0;
  size_t stride = 1;
  for (size_t back = 1; back <= own.size(); ++back) {
    const size_t size = all[all.size() - back];
    if (own[own.size() - back] == size) {
      result += index % size * stride;
      stride *= size;
    }
    index /= size;
  }
  return result;
}

// Only the product of uint8 takes zero points, so int8 codes are recoded on the way in.
void MakeUnsigned(const std::byte* codes, size_t count, std::byte* recoded) {
  for (size_t i = 0; i < count; ++i) recoded[i] = codes[i] ^ std::byte{0x80};
}

class BatchMatMulStep final : public Step {
 public:
  // `whole` is one product, with all the sizes and transposes.
  Status Prepare(NodeContext& node, const MatMulParams& whole, Shape batches) {
    const Tensor &a = node.input(0), &b = node.input(1);
    a_batches_ = BatchAxes(a);
    b_batches_ = BatchAxes(b);
    batches_ = std::move(batches);
    whole_ = whole;
    element_size_ = ElementSize(a.format.type);
    const bool shares_b = b.elements() == whole.k * whole.n;
    if (shares_b && !whole.transpose_a) {
      // The matrices of A are one tall one.
      whole_.m *= SaturatingProduct(batches_);
      a_batches_ = b_batches_ = batches_ = {};
    }

    MatMulParams band = whole_;
    if (IsQuantized(a.format.type)) {
      KERNSMITH_ASSIGN_OR_RETURN(requantizer_,
                                 SumRequantizer::Create(a.format, b.format, node.output().format,
                                                        node.choice().requantization));
      band.type = MatMulType::kQu8S32;
      band.a_zero_point = static_cast<uint8_t>(Recode(a.format, DataType::kUint8).zero_point);
      band.b_zero_point = static_cast<uint8_t>(Recode(b.format, DataType::kUint8).zero_point);
      band.m = std::min(band.m, std::max(kBandSums / std::max(band.n, band.k), kLeastBandRows));
    }
    band_rows_ = band.m;
    recodes_a_ = a.format.type == DataType::kInt8;
    recodes_b_ = b.format.type == DataType::kInt8;
    if (band.transpose_a && !recodes_a_) band.a_stride = whole_.m;

    Buffer recoded_b;
    if (shares_b && b.data != nullptr) {
      KERNSMITH_ASSIGN_OR_RETURN(band.constant_b, node.TakeConstant(1, "second input"));
      if (std::exchange(recodes_b_, false)) {
        KERNSMITH_ASSIGN_OR_RETURN(recoded_b, Buffer::Allocate(b.elements()));
        MakeUnsigned(static_cast<const std::byte*>(b.data), b.elements(), recoded_b.data());
        band.constant_b = recoded_b.data();
      }
    }
    KERNSMITH_RETURN_IF_ERROR(plan_.Prepare(band, node.choice()));

    scratch_bytes_ = plan_.scratch_bytes();
    sums_offset_ = Reserve(requantizer_ ? SaturatingProduct({band.m, band.n, sizeof(int32_t)}) : 0);
    a_offset_ = Reserve(recodes_a_ ? band.m * band.k : 0);
    b_offset_ = Reserve(recodes_b_ ? band.k * band.n : 0);
    return {};
  }

  void Run(const StepArgs& args) const override {
    const size_t products = SaturatingProduct(batches_);
    const size_t least_bands = DivideRoundUp(whole_.m, band_rows_);
    const auto workers =
        static_cast<size_t>(std::clamp(plan_.WorthwhileTasks(products * least_bands), 1.0f,
                                       static_cast<float>(WorkerCount(args.executor))));
    const size_t rows =
        DivideRoundUp(whole_.m, std::max(least_bands, DivideRoundUp(workers, products)));
    const size_t bands = DivideRoundUp(whole_.m, rows);
    ParallelFor(workers > 1 ? args.executor : nullptr, products * bands,
                [&](size_t item, size_t worker) {
                  const size_t row = item % bands * rows;
                  RunBand(args, item / bands, row, std::min(rows, whole_.m - row),
                          args.scratch + worker * args.scratch_stride);
                });
  }

  const KernelInfo* kernel() const override { return &plan_.kernel().info; }
  size_t scratch_bytes() const override { return scratch_bytes_; }
  double operations() const override {
    return 2.0 * static_cast<double>(SaturatingProduct(batches_) * whole_.m * whole_.n) *
           static_cast<double>(whole_.k);
  }

 private:
  // Returns the offset of that much more scratch.
  size_t Reserve(size_t bytes) {
    const size_t padded =
        SaturatingProduct({DivideRoundUp(bytes, kCacheLineBytes), kCacheLineBytes});
    return std::exchange(scratch_bytes_, SaturatingSum(scratch_bytes_, padded));
  }

  void RunBand(const StepArgs& args, size_t product, size_t row, size_t rows,
               std::byte* scratch) const {
    const size_t m = whole_.m, n = whole_.n, k = whole_.k;
    const size_t a_first =
        MatrixIndex(a_batches_, batches_, product) * m * k + (whole_.transpose_a ? row : row * k);
    const auto* a = static_cast<const std::byte*>(args.inputs[0]) + a_first * element_size_;
    const auto* b = static_cast<const std::byte*>(args.inputs[1]);
    if (b != nullptr) b += MatrixIndex(b_batches_, batches_, product) * k * n * element_size_;
    auto* const output =
        static_cast<uint8_t*>(args.outputs[0]) + (product * m + row) * n * element_size_;
    if (!requantizer_) return plan_.RunRows(rows, a, b, output, scratch);

    if (recodes_a_) {
      const size_t runs = whole_.transpose_a ? k : 1;
      for (size_t run = 0; run < runs; ++run) {
        MakeUnsigned(a + run * m, rows * k / runs, scratch + a_offset_ + run * band_rows_);
      }
      a = scratch + a_offset_;
    }
    if (recodes_b_) {
      MakeUnsigned(b, k * n, scratch + b_offset_);
      b = scratch + b_offset_;
    }
    auto* const sums = reinterpret_cast<int32_t*>(scratch + sums_offset_);
    plan_.RunRows(rows, a, b, sums, scratch);
    requantizer_->Run(rows * n, sums, output);
  }

  Shape a_batches_;
  Shape b_batches_;
  Shape batches_;
  MatMulParams whole_;
  size_t element_size_ = 0;
  size_t band_rows_ = 0;  // The most that `plan_` takes at once.
  MatMulPlan plan_;
  std::optional<SumRequantizer> requantizer_;
  bool recodes_a_ = false;
  bool recodes_b_ = false;
  size_t sums_offset_ = 0;
  size_t a_offset_ = 0;
  size_t b_offset_ = 0;
  size_t scratch_bytes_ = 0;
};

Status CheckTypes(const Tensor& a, const Tensor& b, const Tensor& output) {
  const auto all = [&](auto is) {
    return is(a.format.type) && is(b.format.type) && is(output.format.type);
  };
  if (!all(IsQuantized) && !all([](DataType type) { return type == DataType::kFloat32; })) {
    return Unsupported("its operands must be all float32 or all 8-bit, not ", a.declared_type,
                       " and ", b.declared_type, " into ", output.declared_type);
  }
  if (!a.channel_scales.empty() || !b.channel_scales.empty()) {
    return Unsupported("an input has a scale for each channel");
  }
  return CheckOutputFormat(output.format);
}

}  // namespace

StepResult PrepareBatchMatMul(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
  const Tensor &a = node.input(0), &b = node.input(1);
  KERNSMITH_RETURN_IF_ERROR(CheckTypes(a, b, node.output()));
  if (a.shape.size() < 2 || b.shape.size() < 2) {
    return InvalidArgument("its inputs must have two axes or more, not shapes ", a.shape, " and ",
                           b.shape);
  }
  if (a.elements() == 0 || b.elements() == 0) return Unsupported("an input is empty");

  const bool adjoint_a = node.options().adjoint_a, adjoint_b = node.options().adjoint_b;
  const auto size = [](const Tensor& matrices, bool last) {
    return matrices.shape.end()[last ? -1 : -2];
  };
  const MatMulParams whole = {.m = size(a, adjoint_a),
                              .n = size(b, !adjoint_b),
                              .k = size(a, !adjoint_a),
                              .transpose_a = adjoint_a,
                              .transpose_b = adjoint_b};
  if (size(b, adjoint_b) != whole.k) {
    return InvalidArgument("shapes ", a.shape, " and ", b.shape, " have depths ", whole.k, " and ",
                           size(b, adjoint_b), ", which must be equal");
  }
  KERNSMITH_ASSIGN_OR_RETURN(Shape batches, BroadcastShapes(BatchAxes(a), BatchAxes(b)));
  Shape shape = batches;
  shape.insert(shape.end(), {whole.m, whole.n});
  KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(shape));

  auto step = std::make_unique<BatchMatMulStep>();
  KERNSMITH_RETURN_IF_ERROR(step->Prepare(node, whole, std::move(batches)));
  return std::unique_ptr<const Step>(std::move(step));
}

}  // namespace kernsmith
