#include "src/operators/matmul/matrix_stack.h"

#include <cstddef>
#include <utility>

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

// From one stored row to the next. Along an axis of one element, any stride is true.
size_t StoredStride(const MatrixStack& stack) {
  if (stack.IsTransposed()) return stack.strides.back();
  return stack.shape.end()[-2] == 1 ? stack.shape.back() : stack.strides.end()[-2];
}

}  // namespace

MatrixStack MatrixStack::Of(const TensorFormat& format, std::span<const size_t> dense_shape,
                            std::span<const size_t> axes) {
  MatrixStack stack = {.format = format};
  for (size_t i = 0; i < dense_shape.size(); ++i) {
    const size_t axis = axes.empty() ? i : axes[i];
    stack.shape.push_back(dense_shape[axis]);
    stack.strides.push_back(SaturatingProduct(dense_shape.subspan(axis + 1)));
  }
  return stack;
}

MatrixStack MatrixStack::Transposed() const {
  MatrixStack stack = *this;
  std::swap(stack.shape.end()[-2], stack.shape.back());
  std::swap(stack.strides.end()[-2], stack.strides.back());
  return stack;
}

ProductBatch::ProductBatch(const MatrixStack& a, const MatrixStack& b, const MatrixStack& output)
    : params_{.m = a.shape.end()[-2],
              .n = b.shape.back(),
              .k = a.shape.back(),
              .transpose_a = a.IsTransposed(),
              .transpose_b = b.IsTransposed(),
              .a_stride = StoredStride(a),
              .b_stride = StoredStride(b),
              .c_stride = StoredStride(output)} {
  for (size_t back = 3; back <= output.shape.size(); ++back) {
    const auto stride = [&](const MatrixStack& stack) -> size_t {
      const size_t rank = stack.shape.size();
      return back > rank || stack.shape[rank - back] == 1 ? 0 : stack.strides[rank - back];
    };
    const Axis axis = {output.shape[output.shape.size() - back],
                       {stride(a), stride(b), stride(output)}};
    if (axis.strides.b == 0 && !params_.transpose_a &&
        axis.strides.a == params_.m * params_.a_stride &&
        axis.strides.output == params_.m * params_.c_stride) {
      params_.m *= axis.size;
    } else if (axis.size > 1) {
      axes_.push_back(axis);
      count_ *= axis.size;
    }
  }
}

double ProductBatch::operations() const {
  return 2.0 * static_cast<double>(count_ * params_.m * params_.n) * static_cast<double>(params_.k);
}

ProductBatch::Offsets ProductBatch::Find(size_t product) const {
  Offsets offsets;
  for (const auto& [size, strides] : axes_) {
    offsets.a += product % size * strides.a;
    offsets.b += product % size * strides.b;
    offsets.output += product % size * strides.output;
    product /= size;
  }
  return offsets;
}

}  // namespace kernsmith
