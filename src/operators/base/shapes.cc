#include "src/operators/base/shapes.h"

#include <algorithm>
#include <span>

#include "src/base/errors.h"
#include "src/base/sizes.h"

namespace kernsmith {

Strides DenseStrides(const Shape& shape, size_t element_stride) {
  Strides strides(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<ptrdiff_t>(element_stride);
    element_stride *= shape[axis];
  }
  return strides;
}

Result<Shape> BroadcastShapes(const Shape& a, const Shape& b) {
  Shape whole = a.size() >= b.size() ? a : b;
  const Shape& other = a.size() >= b.size() ? b : a;
  const size_t missing = whole.size() - other.size();
  for (size_t axis = 0; axis < other.size(); ++axis) {
    size_t& size = whole[missing + axis];
    if (size == 1) size = other[axis];
    if (size != other[axis] && other[axis] != 1) {
      return InvalidArgument("shapes ", a, " and ", b, " do not broadcast");
    }
  }
  return whole;
}

Strides BroadcastStrides(const Shape& shape, const Shape& whole, size_t element_stride) {
  Strides strides = DenseStrides(shape, element_stride);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), whole.size() - shape.size(), 0);
  return strides;
}

Result<size_t> ResolveAxis(int64_t axis, size_t rank) {
  const auto signed_rank = static_cast<int64_t>(rank);
  if (axis < -signed_rank || axis >= signed_rank) {
    return InvalidArgument("axis ", axis, " is out of range for rank ", rank);
  }
  return static_cast<size_t>(axis < 0 ? axis + signed_rank : axis);
}

AxisView ViewFromAxis(const Shape& shape, size_t axis) {
  const std::span sizes(shape);
  return {SaturatingProduct(sizes.first(axis)), shape[axis],
          SaturatingProduct(sizes.subspan(axis + 1))};
}

}  // namespace kernsmith
