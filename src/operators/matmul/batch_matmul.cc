#include "src/operators/matmul/batch_matmul.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/requantize_sums.h"
#include "src/kernels/requantize/pack.h"
#include "src/operators/matmul/int16_batch_matmul.h"
#include "src/operators/matmul/plan.h"

namespace kernsmith {
namespace {

// A band of 8-bit rows keeps its sums in L2, but is tall enough to repay packing B.
constexpr size_t kBandSums = size_t{1} << 16;
constexpr size_t kLeastBandRows = 48;

// Sets the type of the product that sums these operands. The sums of codes are dense.
MatMulOptions SetTypes(const TensorFormat& a, const TensorFormat& b, MatMulParams& params) {
  if (a.type == DataType::kFloat32) return {.sums_in_order = true};
  params.type = MatMulType::kQu8S32;
  params.c_stride = 0;
  params.a_zero_point = static_cast<uint8_t>(Recode(a, DataType::kUint8).zero_point);
  params.b_zero_point = static_cast<uint8_t>(Recode(b, DataType::kUint8).zero_point);
  return {.a_is_signed = a.type == DataType::kInt8, .b_is_signed = b.type == DataType::kInt8};
}

class BatchMatMulStep final : public Step {
 public:
  BatchMatMulStep(const BatchMatMulParams& params, const ChannelScale& scale,
                  const KernelChoice& choice)
      : batch_(params.a, params.b, params.output),
        element_size_(ElementSize(params.a.format.type)),
        has_bias_(params.has_bias),
        range_(ActivationRange(params.activation)) {
    if (!IsQuantized(params.output.format.type)) return;
    requantize_ = &SelectKernel<RequantizeSumsKernel>(choice);
    const auto [min, max] = ActivationRange(params.activation, params.output.format);
    codes_ = MakeOutputParams(params.output.format.zero_point, min, max);
    const std::vector scales(requantize_->lanes, scale);
    scales_.resize(scales.size() * PackedScaleBytes(choice.requantization));
    PackScales(choice.requantization, scales.data(), scales.size(), scales.size(), scales_.data());
  }

  Status Prepare(const BatchMatMulParams& params, KernelChoice choice) {
    MatMulParams sums = sizes_;
    MatMulOptions options = SetTypes(params.a.format, params.b.format, sums);
    if (params.packed_b != nullptr) {
      choice.forced = &params.packed_b->kernel->info;
      options.packed_b = &params.packed_b->panels;
      packed_columns_ = RoundUp(sizes_.n, params.packed_b->kernel->tile.columns);
    }
    KERNSMITH_RETURN_IF_ERROR(plan_.Prepare(sums, choice, options));
    if (requantize_ != nullptr) {
      const size_t rows = std::max(kBandSums / sizes_.n, kLeastBandRows);
      band_rows_ = std::min(sizes_.m, RoundUp(rows, plan_.kernel().tile.rows));
    }
    return {};
  }

  Status Run(const StepArgs& args) const override {
    const size_t slices = plan_.slices();
    const Cost cost = plan_.cost() * static_cast<double>(batch_.count());
    args.scheduler.Run(batch_.count() * slices, cost, [&](ItemRange items, std::byte* scratch) {
      for (size_t product = items.begin / slices; product * slices < items.end; ++product) {
        const size_t first = product * slices;
        const ItemRange own = {std::max(items.begin, first) - first,
                               std::min(items.end - first, slices)};
        RunPart(args, batch_.Find(product), plan_.PartOf(own), scratch);
      }
    });
    return {};
  }

  const KernelInfo* kernel() const override { return &plan_.kernel().info; }
  size_t scratch_bytes() const override {
    return SaturatingSum(plan_.scratch_bytes(),
                         SaturatingProduct({band_rows_, sizes_.n, sizeof(int32_t)}));
  }
  double operations() const override { return batch_.operations(); }

 private:
  void RunPart(const StepArgs& args, const ProductBatch::Offsets& at, MatMulPlan::Part part,
               std::byte* scratch) const {
    const std::byte* const a = args.input(0) + at.a * element_size_;
    const std::byte* const b =
        packed_columns_ != 0 ? nullptr : args.input(1) + at.b * element_size_;
    if (packed_columns_ != 0) part.packed_column = at.b / (sizes_.k * sizes_.n) * packed_columns_;
    const ItemRange rows = part.rows;
    const size_t corner = at.output + rows.begin * sizes_.c_stride + part.columns.begin;
    if (requantize_ == nullptr) {
      float* const output = args.output<float>() + corner;
      plan_.RunPart(part, a, b, output, scratch);
      return Finish(has_bias_ ? args.input<float>(2) : nullptr, part, output);
    }
    auto* const sums = reinterpret_cast<int32_t*>(scratch + plan_.scratch_bytes());
    for (size_t row = rows.begin; row < rows.end; row += band_rows_) {
      part.rows = {row, std::min(row + band_rows_, rows.end)};
      plan_.RunPart(part, a, b, sums, scratch);
      if (has_bias_) AddBias(args.input<int32_t>(2), part, sums);
      requantize_->run(
          {.rows = part.rows.size(),
           .columns = part.columns.size(),
           .sums = sums,
           .sums_stride = sizes_.n,
           .output = args.output<uint8_t>() + corner + (row - rows.begin) * sizes_.c_stride,
           .output_stride = sizes_.c_stride,
           .scales = scales_.data(),
           .codes = codes_});
    }
  }

  void Finish(const float* bias, const MatMulPlan::Part& part, float* output) const {
    const auto [min, max] = range_;
    if (bias == nullptr && min == -INFINITY && max == INFINITY) return;
    for (size_t row = 0; row < part.rows.size(); ++row) {
      float* const sums = output + row * sizes_.c_stride;
      for (size_t i = 0; i < part.columns.size(); ++i) {
        const float total = bias == nullptr ? sums[i] : sums[i] + bias[part.columns.begin + i];
        sums[i] = std::clamp(total, min, max);
      }
    }
  }

  // Saturates, so that a bias at the limit of int32 cannot change the sign.
  void AddBias(const int32_t* bias, const MatMulPlan::Part& part, int32_t* sums) const {
    const auto [first, end] = part.columns;
    for (size_t row = 0; row < part.rows.size(); ++row) {
      int32_t* const own = sums + row * sizes_.n;
      for (size_t i = 0; i < end - first; ++i) {
        own[i] = static_cast<int32_t>(
            std::clamp<int64_t>(int64_t{own[i]} + bias[first + i], INT32_MIN, INT32_MAX));
      }
    }
  }

  ProductBatch batch_;
  const MatMulParams& sizes_ = batch_.params();
  size_t element_size_;
  bool has_bias_;
  FloatRange range_;
  MatMulPlan plan_;
  size_t packed_columns_ = 0;  // Of each matrix of a packed B.
  // For 8 bits.
  const RequantizeSumsKernel* requantize_ = nullptr;
  std::vector<std::byte> scales_;
  OutputParams codes_ = {};
  size_t band_rows_ = 0;
};

}  // namespace

Result<PackedMatrices> PackMatrices(const TensorFormat& a, size_t rows, const MatrixStack& b,
                                    const void* elements, const KernelChoice& choice) {
  MatMulParams params = {.m = rows,
                         .n = b.shape.back(),
                         .k = b.shape.end()[-2],
                         .transpose_b = b.IsTransposed(),
                         .constant_b = elements};
  MatMulOptions options = SetTypes(a, b.format, params);
  options.wants_panels = true;
  const MatmulKernel& kernel = *SelectMatMul(params, choice, false, options).kernel;

  const size_t matrix_elements = params.k * params.n;
  const size_t matrices = SaturatingProduct(b.shape) / matrix_elements;
  const size_t columns = RoundUp(params.n, kernel.tile.columns);
  GemmProblem problem = ProblemOf(params, options);
  problem.columns = SaturatingProduct({matrices, columns});
  PackedMatrices packed = {&kernel, GemmDriver(kernel, problem, choice).operand(Side::kRight)};
  for (size_t i = 0; i < matrices; ++i) {
    const size_t offset = i * matrix_elements * ElementSize(b.format.type);
    KERNSMITH_RETURN_IF_ERROR(packed.panels.PackConstant(
        static_cast<const std::byte*>(elements) + offset, {i * columns, i * columns + params.n}));
  }
  return packed;
}

StepResult PlanBatchMatMul(const BatchMatMulParams& params, const KernelChoice& choice) {
  ChannelScale scale = {};
  if (params.output.format.type != DataType::kFloat32) {
    // TensorFlow Lite too rounds this product to f32.
    const float product = params.a.format.scale * params.b.format.scale;
    const float divisor = params.output.format.scale;
    scale = {product / divisor, static_cast<double>(product) / divisor};
    if (!std::isfinite(scale.single)) {
      return InvalidArgument("the inputs' scales over the output's are not finite");
    }
  }
  if (params.output.format.type == DataType::kInt16) {
    return PlanInt16BatchMatMul(params, scale.precise, choice);
  }
  auto step = std::make_unique<BatchMatMulStep>(params, scale, choice);
  KERNSMITH_RETURN_IF_ERROR(step->Prepare(params, choice));
  return std::unique_ptr<const Step>(std::move(step));
}

}  // namespace kernsmith
