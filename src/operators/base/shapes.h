// Shapes and strides, as operators look at them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith {

// One for each axis.
using Strides = std::vector<ptrdiff_t>;

// Of a dense tensor whose elements are `element_stride` apart.
Strides DenseStrides(const Shape& shape, size_t element_stride = 1);

// The shape that `a` and `b` broadcast to as in NumPy, or an error that shows both.
Result<Shape> BroadcastShapes(const Shape& a, const Shape& b);

// Of a dense tensor along the axes of `whole`, to which it broadcasts.
Strides BroadcastStrides(const Shape& shape, const Shape& whole, size_t element_stride = 1);

// An axis from -rank to rank - 1, as one from 0.
Result<size_t> ResolveAxis(int64_t axis, size_t rank);

// A shape seen from one of its axes.
struct AxisView {
  size_t outer;  // The product of the sizes before the axis.
  size_t size;
  size_t inner;  // The product of the sizes after it.
};

AxisView ViewFromAxis(const Shape& shape, size_t axis);

}  // namespace kernsmith
