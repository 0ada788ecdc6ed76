#include "src/operators/movement/view.h"

#include <algorithm>
#include <utility>

#include "src/base/errors.h"

namespace kernsmith {
namespace {

bool StaysInside(const SliceAxis& slice, size_t size) {
  if (slice.count == 0) return true;
  if (slice.first >= size || slice.step == 0) return false;
  const auto step = static_cast<size_t>(slice.step);
  const size_t further_steps =
      slice.step > 0 ? (size - 1 - slice.first) / step : slice.first / -step;
  return slice.count - 1 <= further_steps;
}

}  // namespace

Result<View> TransposedView(const Shape& shape, std::span<const size_t> order) {
  const Strides strides = DenseStrides(shape);
  View view;
  for (const size_t axis : order) {
    if (axis >= shape.size() || std::count(order.begin(), order.end(), axis) > 1) break;
    view.shape.push_back(shape[axis]);
    view.strides.push_back(strides[axis]);
  }
  if (order.size() != shape.size() || view.shape.size() != shape.size()) {
    return InvalidArgument(Shape(order.begin(), order.end()),
                           " is not a permutation of the axes of shape ", shape);
  }
  return view;
}

Result<View> SlicedView(const Shape& shape, std::span<const SliceAxis> slices) {
  if (slices.size() != shape.size()) {
    return InvalidArgument("there are ", slices.size(), " slices for shape ", shape);
  }
  View view = WholeView(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!StaysInside(slices[axis], shape[axis])) {
      return InvalidArgument("the slice along axis ", axis, " leaves shape ", shape);
    }
    view = Narrowed(std::move(view), axis, slices[axis]);
  }
  return view;
}

View Narrowed(View view, size_t axis, SliceAxis slice) {
  view.shape[axis] = slice.count;
  // An empty view has no first element, and a step that is never taken may be huge.
  if (std::ranges::count(view.shape, 0) > 0) return RepeatedView(view.shape);
  view.offset += static_cast<ptrdiff_t>(slice.first) * view.strides[axis];
  if (slice.count > 1) view.strides[axis] *= slice.step;
  return view;
}

Result<View> BroadcastView(const Shape& shape, const Shape& whole) {
  const Result<Shape> common = BroadcastShapes(shape, whole);
  if (!common.ok() || *common != whole) {
    return InvalidArgument("shape ", shape, " does not broadcast to ", whole);
  }
  return View{whole, BroadcastStrides(shape, whole)};
}

View TiledView(const Shape& shape, std::span<const size_t> multiples) {
  const Strides strides = DenseStrides(shape);
  View view;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    view.shape.insert(view.shape.end(), {multiples[axis], shape[axis]});
    view.strides.insert(view.strides.end(), {0, strides[axis]});
  }
  return view;
}

View DiagonalView(const Shape& shape) {
  View view = WholeView(shape);
  view.shape.pop_back();
  view.strides.pop_back();
  view.shape.back() = std::min(view.shape.back(), shape.back());
  view.strides.back() += 1;
  return view;
}

}  // namespace kernsmith
