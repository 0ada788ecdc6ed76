#include "src/operators/movement/rearrange.h"

#include <algorithm>
#include <vector>

#include "src/base/errors.h"
#include "src/operators/layer/loop_nest.h"
#include "src/operators/movement/strided_copy.h"

namespace kernsmith {
namespace {

// Where the output's elements lie in the input, in bytes.
struct View {
  Shape shape;
  std::vector<ptrdiff_t> strides;
  ptrdiff_t offset = 0;
};

LoopNest GatherLoops(const View& view, size_t element_bytes) {
  const std::vector<ptrdiff_t> output_strides = DenseStrides(view.shape, element_bytes);
  LoopNest loops(view.shape.size());
  for (size_t axis = 0; axis < loops.size(); ++axis) {
    loops[axis] = {view.shape[axis], view.strides[axis], output_strides[axis]};
  }
  return loops;
}

class Gather final : public PlannedLayer {
 public:
  Gather(const View& view, size_t element_bytes, const KernelChoice& choice)
      : PlannedLayer(view.shape),
        offset_(view.offset),
        copy_(GatherLoops(view, element_bytes), element_bytes, choice) {}

  const KernelInfo* kernel() const override { return &copy_.kernel(); }

  void RunShare(const void* input, void* output, Share share) const override {
    copy_.Run(static_cast<const std::byte*>(input) + offset_, static_cast<std::byte*>(output),
              share);
  }

 private:
  ptrdiff_t offset_;
  StridedCopy copy_;
};

bool StaysInside(const SliceAxis& slice, size_t size) {
  if (slice.count == 0) return true;
  if (slice.first >= size || slice.step == 0) return false;
  const auto step = static_cast<size_t>(slice.step);
  const size_t further_steps =
      slice.step > 0 ? (size - 1 - slice.first) / step : slice.first / -step;
  return slice.count - 1 <= further_steps;
}

}  // namespace

LayerResult PlanTranspose(const Shape& shape, std::span<const size_t> order, DataType type,
                          const KernelChoice& choice) {
  const std::vector<ptrdiff_t> strides = DenseStrides(shape, ElementSize(type));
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
  return MakeLayer<Gather>(view, ElementSize(type), choice);
}

LayerResult PlanSlice(const Shape& shape, std::span<const SliceAxis> slices, DataType type,
                      const KernelChoice& choice) {
  if (slices.size() != shape.size()) {
    return InvalidArgument("there are ", slices.size(), " slices for shape ", shape);
  }
  View view{.shape = shape, .strides = DenseStrides(shape, ElementSize(type))};
  bool empty = false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const SliceAxis& slice = slices[axis];
    if (!StaysInside(slice, shape[axis])) {
      return InvalidArgument("the slice along axis ", axis, " leaves shape ", shape);
    }
    empty = empty || slice.count == 0;
    view.shape[axis] = slice.count;
    view.offset =
        empty ? 0 : view.offset + static_cast<ptrdiff_t>(slice.first) * view.strides[axis];
    if (slice.count > 1) view.strides[axis] *= slice.step;  // A step never taken may be huge.
  }
  return MakeLayer<Gather>(view, ElementSize(type), choice);
}

}  // namespace kernsmith
