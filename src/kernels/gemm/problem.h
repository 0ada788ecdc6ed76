// A matrix product as its caller has it, and what a kernel needs done to its operands.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"
#include "src/base/sizes.h"
#include "src/kernels/gemm/gemm.h"
#include "src/kernels/gemm/layout.h"

namespace kernsmith {

// A row's elements, as runs that are each contiguous in memory. Only a window has several.
struct GemmDepth {
  size_t runs = 1;
  size_t run_length = 0;

  constexpr size_t total() const { return runs * run_length; }
  constexpr size_t StepsPerRun(const GemmTile& tile) const {
    return DivideRoundUp(run_length, tile.depth);
  }

  // Where a step of kWindows starts in its run. The last step backs up to end with the run, and
  // packing sees to it that the elements which it reads again count once.
  constexpr size_t StepStart(const GemmTile& tile, size_t step) const {
    const size_t last = run_length > tile.depth ? run_length - tile.depth : 0;
    return step * tile.depth < last ? step * tile.depth : last;
  }
};

enum class Side { kLeft, kRight };

struct GemmOperand {
  OperandLayout layout;
  bool is_constant = false;  // It is packed once, at no cost to a run.
};

struct GemmProblem {
  size_t rows = 0;
  size_t columns = 0;
  GemmDepth depth;
  GemmOperand left;
  GemmOperand right;
  size_t line_rows = 0;  // Of windows that lie in lines; 0 if all the rows are a stride apart.

  const GemmOperand& operand(Side side) const { return side == Side::kLeft ? left : right; }
  size_t lines(Side side) const { return side == Side::kLeft ? rows : columns; }
};

// What the kernel's `depth` argument must be a multiple of.
constexpr size_t DepthMultiple(const GemmTile& tile) {
  return tile.form == GemmForm::kInner || tile.form == GemmForm::kNarrow ? 1 : tile.depth;
}

// Whether the output can hold a sum that is not finished, so that the depth can go in blocks.
constexpr bool CanAccumulate(const GemmTile& tile) {
  if (tile.epilogue != Epilogue::kNone) return tile.epilogue == Epilogue::kClamp;
  return tile.output != DataType::kFloat16 || tile.sum == DataType::kFloat16;
}

// The bytes of GemmArgs::column_params for one panel.
size_t ColumnParamsBytes(const AnyGemmKernel& kernel);

// A block of `lines` by `depth` elements of `source`, once packed for the tile.
OperandLayout PackedLayout(const GemmTile& tile, Side side, const OperandLayout& source,
                           size_t lines, size_t depth);

// Whether the kernel can read this side without packing.
bool ReadsInPlace(const GemmTile& tile, Side side, const GemmProblem& problem);

}  // namespace kernsmith
