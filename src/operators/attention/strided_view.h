// A dense tensor seen through reshapes, transposes and broadcasts, with no element moved.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/base/errors.h"
#include "src/operators/base/loop_nest.h"

namespace kernsmith {

// Reshaping a transposed tensor can join axes whose strides do not continue one another. So each
// axis is a nest of loops. A change that fails leaves the view unspecified.
class StridedView {
 public:
  explicit StridedView(const Shape& shape = {});

  Shape shape() const;
  size_t rank() const { return axes_.size(); }

  Status Reshape(const Shape& shape);
  Status Transpose(std::span<const int64_t> permutation);
  Status BroadcastTo(const Shape& shape);
  // Joins `count` copies along an axis.
  Status Repeat(int64_t axis, size_t count);

  // The loops of the axes before `end`, outermost first.
  LoopNest<1> Loops(size_t end) const;
  // Fails if the axis is more than one loop. An axis of size 1 counts as dense.
  Result<size_t> Stride(size_t axis) const;

 private:
  std::vector<LoopNest<1>> axes_;
};

// Takes `size` turns off the inside of a walk, as one loop, or fails.
Result<Loop<1>> TakeInnermost(LoopNest<1>& walk, size_t size);

// Several walks of the same length as one: cuts their loops until they match.
template <size_t kWalks>
Result<std::vector<Loop<kWalks>>> MatchLoops(std::array<LoopNest<1>, kWalks> walks) {
  std::vector<Loop<kWalks>> matched;
  while (walks[0].turns() > 1) {
    Loop<kWalks> loop = {SIZE_MAX};
    for (const LoopNest<1>& walk : walks) loop.size = std::min(loop.size, walk.innermost().size);
    for (size_t i = 0; i < kWalks; ++i) {
      KERNSMITH_ASSIGN_OR_RETURN(const Loop<1> part, TakeInnermost(walks[i], loop.size));
      loop.strides[i] = part.strides[0];
    }
    matched.insert(matched.begin(), loop);
  }
  return matched;
}

}  // namespace kernsmith
