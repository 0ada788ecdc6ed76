// Where an operand's elements lie, as the caller stores them or as a kernel reads them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/matmul.h"
#include "kernsmith/types.h"
#include "src/kernels/matmul/matmul.h"

namespace kernsmith {

// 1 for row-major.
constexpr size_t BlockSize(MatMulLayout layout) {
  if (layout == MatMulLayout::kRowMajor) return 1;
  return layout == MatMulLayout::kMk4 ? 4 : 8;
}

DataType OperandType(MatMulType type);
DataType ProductType(MatMulType type);

// The problem that a kernel solves.
MatMulType TypeOf(const MatMulKernel& kernel);
MatMulLayout LayoutOf(const MatMulKernel& kernel);

// As kernel names spell them, such as "s8s32" and "mk4".
const char* MatMulTypeName(MatMulType type);
const char* MatMulLayoutName(MatMulLayout layout);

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

  bool IsRows() const { return order == Order::kPanels && width == 1; }

  size_t Offset(size_t line, size_t depth) const {
    if (order == Order::kSlabs) return depth / group * stride + line * group + depth % group;
    return line / width * stride + (depth / group * width + line % width) * group + depth % group;
  }
};

enum class Side { kLeft, kRight };

// The caller's A or B. `params` must be valid.
OperandLayout CallerLayout(const MatMulParams& params, Side side);

// What the kernel's `depth` argument must be a multiple of.
inline size_t DepthMultiple(const MatMulKernel& kernel) {
  return kernel.form == MatMulForm::kInner || kernel.form == MatMulForm::kNarrow ? 1 : kernel.depth;
}

// A block of `lines` by `depth` elements of `source`, once packed for `kernel`.
OperandLayout PackedLayout(const MatMulKernel& kernel, Side side, const OperandLayout& source,
                           size_t lines, size_t depth);

// The size of that block, with its padding; SIZE_MAX if that overflows.
size_t PackedBytes(const MatMulKernel& kernel, const OperandLayout& packed, size_t lines,
                   size_t depth);

// Whether the kernel takes this operand through MatMulStaging.
bool KernelStages(const MatMulKernel& kernel, Side side, const OperandLayout& source);

// Whether the kernel can read such a block of `source` without packing.
bool ReadsInPlace(const MatMulKernel& kernel, Side side, const OperandLayout& source, size_t lines,
                  size_t depth);

}  // namespace kernsmith
