// Nested loops of any depth that walk several operands together.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/types.h"
#include "src/operators/base/scheduler.h"
#include "src/operators/base/shapes.h"

namespace kernsmith {

template <size_t kOperands>
struct Loop {
  size_t size = 1;
  // For each operand, in whatever unit the caller counts. 0 repeats an element.
  std::array<ptrdiff_t, kOperands> strides = {};
};

// Holds as few loops as make the walk: none of size 1, and no two that could be one.
template <size_t kOperands>
class LoopNest {
 public:
  using Offsets = std::array<ptrdiff_t, kOperands>;

  LoopNest() = default;

  // A loop for each axis of `shape`, with each operand's strides along those axes.
  LoopNest(const Shape& shape, const std::array<Strides, kOperands>& strides) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      Loop<kOperands> loop = {shape[axis]};
      for (size_t i = 0; i < kOperands; ++i) loop.strides[i] = strides[i][axis];
      AddInnermost(loop);
    }
  }

  void AddInnermost(Loop<kOperands> loop) {
    if (loop.size == 1 || (!loops_.empty() && loops_[0].size == 0)) return;
    if (loop.size == 0) loops_.clear();
    if (!loops_.empty() && Continues(loops_.back(), loop)) loop.size *= PopInnermost().size;
    loops_.push_back(loop);
  }

  // The innermost loop, or a loop of one turn if there is none.
  Loop<kOperands> innermost() const { return loops_.empty() ? Loop<kOperands>{} : loops_.back(); }
  Loop<kOperands> PopInnermost() {
    const Loop<kOperands> loop = innermost();
    if (!loops_.empty()) loops_.pop_back();
    return loop;
  }
  Loop<kOperands> Remove(size_t index) {
    const Loop<kOperands> loop = loops_[index];
    loops_.erase(loops_.begin() + static_cast<ptrdiff_t>(index));
    return loop;
  }

  // Outermost first.
  const std::vector<Loop<kOperands>>& loops() const { return loops_; }

  // How many times the body of the whole nest runs.
  size_t turns() const {
    size_t count = 1;
    for (const Loop<kOperands>& loop : loops_) count *= loop.size;
    return count;
  }

  // Where each operand is at one turn.
  Offsets At(size_t turn) const {
    Offsets offsets = {};
    for (size_t i = loops_.size(); turn > 0 && i-- > 0; turn /= loops_[i].size) {
      Move(offsets, loops_[i], static_cast<ptrdiff_t>(turn % loops_[i].size));
    }
    return offsets;
  }

  // Calls body(offsets) for these turns, in order.
  template <class Body>
  void ForEach(ItemRange turns, Body body) const {
    const Loop<kOperands> inner = innermost();
    if (turns.size() == 0) return;
    size_t index = turns.begin == 0 ? 0 : turns.begin % inner.size;
    for (size_t turn = turns.begin; turn < turns.end; index = 0) {
      Offsets offsets = At(turn);
      for (; index < inner.size && turn < turns.end; ++index, ++turn) {
        body(static_cast<const Offsets&>(offsets));
        Move(offsets, inner, 1);
      }
    }
  }
  template <class Body>
  void ForEach(Body body) const {
    ForEach({0, turns()}, body);
  }

 private:
  static bool Continues(const Loop<kOperands>& outer, const Loop<kOperands>& inner) {
    for (size_t i = 0; i < kOperands; ++i) {
      if (outer.strides[i] != static_cast<int64_t>(inner.size) * inner.strides[i]) return false;
    }
    return true;
  }

  static void Move(Offsets& offsets, const Loop<kOperands>& loop, ptrdiff_t turns) {
    for (size_t i = 0; i < kOperands; ++i) offsets[i] += turns * loop.strides[i];
  }

  std::vector<Loop<kOperands>> loops_;
};

}  // namespace kernsmith
