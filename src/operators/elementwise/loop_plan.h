// How to walk two broadcast tensors in blocks that are worth a kernel call.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/binary.h"
#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith {

// The shape that `a` and `b` broadcast to, or an error that shows both.
Result<Shape> BroadcastShapes(const Shape& a, const Shape& b);

// The output is cut into blocks, in order: a block is some rows of one axis, with all the axes
// inside it. Sizes and strides count elements.
struct LoopPlan {
  // The most that a block holds if an operand has to be gathered.
  static constexpr size_t kMaxGathered = 1024;

  struct Loop {
    size_t count;
    std::array<size_t, 2> strides;  // Of the two operands.
  };

  // How an operand's elements lie over one block.
  enum class Access : uint8_t { kDense, kScalar, kGathered };

  // Outermost first. The last steps through the blocks of one line.
  std::vector<Loop> loops;
  size_t blocks = 0;
  size_t block_size = 0;
  size_t line_size = 0;  // The last block of a line may be short.
  std::array<Access, 2> access{};
  // For kGathered: where each element of a block is, from the block's first.
  std::array<std::vector<uint16_t>, 2> offsets;
};

// The shapes must broadcast.
LoopPlan PlanLoops(const Shape& a, const Shape& b);

}  // namespace kernsmith
