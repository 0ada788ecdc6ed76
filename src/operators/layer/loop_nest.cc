#include "src/operators/layer/loop_nest.h"

#include <cstdint>

namespace kernsmith {
namespace {

bool Continues(const Loop& outer, const Loop& inner) {
  const auto size = static_cast<int64_t>(inner.size);
  return outer.input_stride == size * inner.input_stride &&
         outer.output_stride == size * inner.output_stride;
}

}  // namespace

std::vector<ptrdiff_t> DenseStrides(const Shape& shape, size_t element_stride) {
  std::vector<ptrdiff_t> strides(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = static_cast<ptrdiff_t>(element_stride);
    element_stride *= shape[axis];
  }
  return strides;
}

LoopNest Simplify(const LoopNest& loops) {
  LoopNest simple;
  for (Loop loop : loops) {
    if (loop.size == 0) return {Loop{.size = 0}};
    if (loop.size == 1) continue;
    if (!simple.empty() && Continues(simple.back(), loop)) loop.size *= PopInnermost(simple).size;
    simple.push_back(loop);
  }
  return simple;
}

Loop PopInnermost(LoopNest& loops) {
  if (loops.empty()) return {};
  const Loop innermost = loops.back();
  loops.pop_back();
  return innermost;
}

}  // namespace kernsmith
