// Strided views of dense tensors. Most operators that move elements are one of these.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/operators/base/shapes.h"

namespace kernsmith {

// Where some elements lie in a dense tensor, counted in elements.
struct View {
  Shape shape;
  Strides strides;
  ptrdiff_t offset = 0;
};

inline View WholeView(const Shape& shape) { return {shape, DenseStrides(shape)}; }

// The first element, at every index of `shape`.
inline View RepeatedView(const Shape& shape) { return {shape, Strides(shape.size())}; }

// Axis i of the view is axis order[i] of the tensor.
Result<View> TransposedView(const Shape& shape, std::span<const size_t> order);

// The indices first, first + step, ... along one axis.
struct SliceAxis {
  size_t first = 0;
  size_t count = 0;
  ptrdiff_t step = 1;
};

// Takes one slice for each axis. The view's shape is their counts.
Result<View> SlicedView(const Shape& shape, std::span<const SliceAxis> slices);

// A slice along one axis of a view, inside which it must lie.
View Narrowed(View view, size_t axis, SliceAxis slice);

// The tensor broadcast to `whole` as in NumPy.
Result<View> BroadcastView(const Shape& shape, const Shape& whole);

// The tensor repeated so many times along each axis. The view has two axes for each of the
// tensor's.
View TiledView(const Shape& shape, std::span<const size_t> multiples);

// The main diagonal of each matrix, in a tensor of rank 2 or more.
View DiagonalView(const Shape& shape);

}  // namespace kernsmith
