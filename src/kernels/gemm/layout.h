// Where an operand's elements lie, as the caller stores them or as a kernel reads them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"

namespace kernsmith {

// Every order keeps `group` adjacent depths of a line together.
struct OperandLayout {
  enum class Order : uint8_t {
    // [line / width][depth / group][width][group], with `stride` between panels. Rows of A are
    // panels of width 1, and A in an MK layout has panels as wide as a block.
    kPanels,
    // [depth / group][line][group], with `stride` between slabs. Rows of B are slabs of group 1,
    // and B in an MK layout has slabs as deep as a block.
    kSlabs,
  };

  DataType type = DataType::kFloat32;
  Order order = Order::kPanels;
  size_t width = 1;
  size_t group = 1;
  size_t stride = 0;
  int32_t zero_point = 0;

  // These are always inlined because packers of every ISA call them: see src/simd/inline.h.
  [[gnu::always_inline]] bool IsSlabs() const { return order == Order::kSlabs; }
  [[gnu::always_inline]] bool IsRows() const { return !IsSlabs() && width == 1; }

  [[gnu::always_inline]] size_t Offset(size_t line, size_t depth) const {
    if (IsSlabs()) return depth / group * stride + line * group + depth % group;
    return line / width * stride + (depth / group * width + line % width) * group + depth % group;
  }
};

}  // namespace kernsmith
