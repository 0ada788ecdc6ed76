#include "src/operators/recurrent/row_product.h"

#include <algorithm>
#include <cstring>

#include "src/base/errors.h"
#include "src/configs/select.h"
#include "src/generated/scale_sums.h"
#include "src/operators/scratch/scratch_layout.h"

namespace kernsmith {
namespace {

template <class T>
T ElementAt(const void* data, size_t index) {
  T value;  // A file aligns its constants to 4 bytes at best.
  std::memcpy(&value, static_cast<const std::byte*>(data) + index * sizeof(T), sizeof(T));
  return value;
}

// The matrices as one of [columns, depth], from element `first` of each row.
template <class T>
std::vector<T> Stack(const RowProductParams& params, size_t first, size_t depth) {
  std::vector<T> stacked(params.columns() * depth);
  for (size_t i = 0; i < params.matrices.size(); ++i) {
    const auto* matrix = static_cast<const T*>(params.matrices[i].data);
    for (size_t row = 0; row < params.width; ++row) {
      std::copy_n(matrix + row * params.depth + first, depth,
                  &stacked[(i * params.stride + row) * depth]);
    }
  }
  return stacked;
}

std::vector<float> ColumnScales(const RowProductParams& params, double input_scale) {
  std::vector<float> scales;
  for (const ConstantArray& matrix : params.matrices) {
    scales.insert(scales.end(), params.stride, static_cast<float>(matrix.scale * input_scale));
  }
  return scales;
}

Status PrepareProduct(const RowProductParams& params, MatMulType type, size_t depth,
                      const void* stacked, const KernelChoice& choice, MatMulPlan& plan) {
  return plan.Prepare({.type = type,
                       .m = params.most_rows,
                       .n = params.columns(),
                       .k = depth,
                       .transpose_b = true,
                       .a_stride = params.depth,
                       .constant_b = stacked},
                      choice);
}

class FloatProduct final : public RowProduct {
 public:
  Status Prepare(const RowProductParams& params, const KernelChoice& choice) {
    std::vector<float> weights(params.columns() * params.depth);
    for (size_t m = 0; m < params.matrices.size(); ++m) {
      for (size_t i = 0; i < params.width * params.depth; ++i) {
        weights[m * params.stride * params.depth + i] = params.matrices[m].real(i);
      }
    }
    return PrepareProduct(params, MatMulType::kF32, params.depth, weights.data(), choice, plan_);
  }
  size_t scratch_bytes() const override { return plan_.scratch_bytes(); }
  void Run(size_t rows, const void* input, float* output, std::byte* scratch) const override {
    plan_.RunRows(rows, input, nullptr, output, scratch);
  }

 private:
  MatMulPlan plan_;
};

class QuantizedProduct final : public RowProduct {
 public:
  Status Prepare(const RowProductParams& params, const KernelChoice& choice) {
    // No sum over a part of this depth can overflow.
    const size_t part_depth = params.input.type == DataType::kInt8 ? 65536 : 496;
    parts_ = std::vector<CodeProduct>(DivideRoundUp(params.depth, part_depth));
    size_t product_bytes = 0;
    for (size_t i = 0, first = 0; i < parts_.size(); ++i, first += part_depth) {
      KERNSMITH_RETURN_IF_ERROR(
          parts_[i].Pack(params, first, std::min(part_depth, params.depth - first), choice));
      product_bytes = std::max(product_bytes, parts_[i].scratch_bytes());
    }
    scales_ = ColumnScales(params, params.input.scale);
    kernel_ = &SelectKernel<ScaleSumsKernel>(choice);
    sums_ = layout_.Add<int32_t>({params.most_rows, params.columns()});
    product_scratch_ = layout_.Add<std::byte>({product_bytes});
    return {};
  }
  size_t scratch_bytes() const override { return layout_.bytes(); }
  void Run(size_t rows, const void* input, float* output, std::byte* scratch) const override {
    const size_t columns = scales_.size();
    int32_t* const sums = sums_.in(scratch);
    for (const CodeProduct& part : parts_) {
      part.Run(rows, input, sums, product_scratch_.in(scratch));
      for (size_t at = 0; at < rows * columns; at += columns) {
        kernel_->run(columns, sums + at, part.offsets().data(), scales_.data(),
                     &part != parts_.data(), output + at);
      }
    }
  }

 private:
  std::vector<CodeProduct> parts_;
  std::vector<float> scales_;
  const ScaleSumsKernel* kernel_ = nullptr;
  ScratchLayout layout_;
  ScratchArray<int32_t> sums_;
  ScratchArray<std::byte> product_scratch_;
};

class DiagonalProduct final : public RowProduct {
 public:
  Status Prepare(const RowProductParams& params, const KernelChoice& /*choice*/) {
    width_ = params.width;
    stride_ = params.stride;
    for (const ConstantArray& diagonal : params.matrices) {
      for (size_t i = 0; i < width_; ++i) weights_.push_back(diagonal.real(i));
    }
    return {};
  }
  size_t scratch_bytes() const override { return 0; }
  void Run(size_t rows, const void* input, float* output, std::byte* /*scratch*/) const override {
    const auto* row = static_cast<const float*>(input);
    for (; rows > 0; --rows, row += width_) {
      for (size_t first = 0; first < weights_.size(); first += width_, output += stride_) {
        for (size_t i = 0; i < width_; ++i) output[i] = weights_[first + i] * row[i];
        std::fill(output + width_, output + stride_, 0.0f);
      }
    }
  }

 private:
  size_t width_ = 0;
  size_t stride_ = 0;
  std::vector<float> weights_;
};

template <class Product>
Result<std::unique_ptr<const RowProduct>> PackProductAs(const RowProductParams& params,
                                                        const KernelChoice& choice) {
  auto product = std::make_unique<Product>();
  KERNSMITH_RETURN_IF_ERROR(product->Prepare(params, choice));
  return std::unique_ptr<const RowProduct>(std::move(product));
}

}  // namespace

double ConstantArray::stored(size_t index) const {
  switch (type) {
    case DataType::kInt8:
      return ElementAt<int8_t>(data, index);
    case DataType::kInt16:
      return ElementAt<int16_t>(data, index);
    case DataType::kInt32:
      return ElementAt<int32_t>(data, index);
    case DataType::kInt64:
      return static_cast<double>(ElementAt<int64_t>(data, index));
    default:
      return ElementAt<float>(data, index);
  }
}

Result<std::unique_ptr<const RowProduct>> RowProduct::Pack(const RowProductParams& params,
                                                           const KernelChoice& choice) {
  if (params.input.type != DataType::kFloat32)
    return PackProductAs<QuantizedProduct>(params, choice);
  if (params.diagonal) return PackProductAs<DiagonalProduct>(params, choice);
  return PackProductAs<FloatProduct>(params, choice);
}

Status CodeProduct::Pack(const RowProductParams& params, size_t first, size_t depth,
                         const KernelChoice& choice) {
  first_byte_ = first * ElementSize(params.input.type);
  const std::vector<int8_t> codes = Stack<int8_t>(params, first, depth);
  for (size_t at = 0; at < codes.size(); at += depth) {
    int64_t sum = 0;
    for (size_t i = 0; i < depth; ++i) sum += codes[at + i];
    offsets_.push_back(static_cast<int32_t>(-sum * params.input.zero_point));
  }
  if (params.input.type == DataType::kInt8) {
    return PrepareProduct(params, MatMulType::kS8S32, depth, codes.data(), choice, plan_);
  }
  const std::vector<int16_t> widened(codes.begin(), codes.end());
  return PrepareProduct(params, MatMulType::kS16S32, depth, widened.data(), choice, plan_);
}

void CodeProduct::Run(size_t rows, const void* input, int32_t* sums, std::byte* scratch) const {
  plan_.RunRows(rows, static_cast<const std::byte*>(input) + first_byte_, nullptr, sums, scratch);
}

}  // namespace kernsmith
