// Reading an operand along the elements of the larger tensor to which it broadcasts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"
#include "src/operators/base/loop_nest.h"

namespace kernsmith {

// Positions and sizes count the elements of the larger tensor, which must not be empty.
class Broadcast {
 public:
  // How a block, which is any range within one line, gets the operand.
  enum class Access : uint8_t {
    kWhole,     // Nothing repeats.
    kInPlace,   // Its elements lie one after another.
    kScalar,    // It is one element.
    kExpanded,  // Its runs are too short for a call each, so Expand copies them into a buffer.
  };

  Broadcast(const Shape& shape, const Shape& whole, size_t element_bytes, bool may_be_scalar,
            size_t most_per_block);

  Access access() const { return access_; }
  size_t line() const { return line_; }
  // Within a line, an expanded operand repeats after this many elements, if at all.
  size_t period() const { return period_; }

  // The element for a position.
  const std::byte* At(const std::byte* data, size_t position) const {
    if (access_ == Access::kWhole) return data + position * element_bytes_;
    const ptrdiff_t along = static_cast<ptrdiff_t>(position % run_.size) * run_.strides[0];
    return data + runs_.At(position / run_.size)[0] + along;
  }

  void Expand(const std::byte* data, ItemRange block, std::byte* buffer) const;

 private:
  template <class Element>
  void ExpandRuns(const std::byte* data, ItemRange block, std::byte* buffer) const;

  size_t element_bytes_;
  LoopNest<1> runs_;  // Strides are in bytes.
  Loop<1> run_;       // The innermost loop.
  Access access_ = Access::kExpanded;
  size_t line_;
  size_t period_;
};

}  // namespace kernsmith
