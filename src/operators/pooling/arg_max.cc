#include "src/operators/pooling/arg_max.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "src/base/errors.h"

namespace kernsmith {
namespace {

template <class T>
class ArgMax final : public PlannedLayer {
 public:
  ArgMax(Shape output_shape, AxisView view, DataType index_type)
      : PlannedLayer(std::move(output_shape)), view_(view), index_type_(index_type) {}

  void RunShare(const void* input, void* output, Share share) const override {
    const ItemRange slabs = share.Of(view_.outer);
    size_t position = slabs.first * view_.inner;
    for (size_t outer = slabs.first; outer < slabs.end; ++outer) {
      const T* slab = static_cast<const T*>(input) + outer * view_.size * view_.inner;
      for (size_t inner = 0; inner < view_.inner; ++inner, ++position) {
        const size_t index = IndexOfLargest(slab + inner);
        if (index_type_ == DataType::kInt64) {
          static_cast<int64_t*>(output)[position] = static_cast<int64_t>(index);
        } else {
          static_cast<int32_t*>(output)[position] = static_cast<int32_t>(index);
        }
      }
    }
  }

 private:
  size_t IndexOfLargest(const T* values) const {
    size_t best = 0;
    T largest = values[0];
    for (size_t i = 1; i < view_.size; ++i) {
      const T value = values[i * view_.inner];
      best = value > largest ? i : best;
      largest = std::max(largest, value);
    }
    return best;
  }

  AxisView view_;
  DataType index_type_;
};

}  // namespace

LayerResult PlanArgMax(const Shape& shape, size_t axis, DataType input, DataType output) {
  if (output != DataType::kInt32 && output != DataType::kInt64) {
    return Unsupported("output is ", output, "; it must be int32 or int64");
  }
  if (axis >= shape.size() || shape[axis] == 0) {
    return InvalidArgument("input shape ", shape, " has no elements along axis ", axis);
  }
  const AxisView view = ViewFromAxis(shape, axis);
  Shape reduced = shape;
  reduced.erase(reduced.begin() + static_cast<ptrdiff_t>(axis));
  switch (input) {
    case DataType::kFloat32:
      return MakeLayer<ArgMax<float>>(reduced, view, output);
    case DataType::kInt8:
      return MakeLayer<ArgMax<int8_t>>(reduced, view, output);
    case DataType::kUint8:
      return MakeLayer<ArgMax<uint8_t>>(reduced, view, output);
    default:
      return Unsupported("input is ", input, "; it must be float32, int8 or uint8");
  }
}

}  // namespace kernsmith
