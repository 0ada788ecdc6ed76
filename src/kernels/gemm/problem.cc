#include "src/kernels/gemm/problem.h"

#include <cstddef>
#include <cstdint>
#include <numeric>

namespace kernsmith {
namespace {

// Packing takes the zero point off where the wider type has room, and otherwise moves it with the
// codes when it changes their signedness.
int32_t PackedZeroPoint(const OperandLayout& source, DataType packed) {
  if (packed == source.type) return source.zero_point;
  if (ElementSize(packed) > 1) return 0;
  return source.zero_point + (packed == DataType::kUint8 ? 128 : -128);
}

// All that the kernel asks of an operand: any stride will do.
OperandLayout KernelLayout(const GemmTile& tile, Side side) {
  using enum GemmForm;
  if (side == Side::kLeft) {
    if (tile.form != kTall && tile.form != kBlocked) return {.type = tile.left};
    return {.type = tile.left,
            .width = tile.form == kTall ? tile.lanes : tile.block,
            .group = tile.group};
  }
  if (tile.form == kInner) return {.type = tile.right};
  if (tile.form == kPanels || tile.form == kWindows) {
    return {.type = tile.right, .width = tile.columns, .group = tile.group};
  }
  return {.type = tile.right, .order = OperandLayout::Order::kSlabs, .group = tile.block};
}

}  // namespace

size_t ColumnParamsBytes(const AnyGemmKernel& kernel) {
  const GemmTile& tile = *kernel.tile;
  const size_t biases = RoundUp(tile.columns, tile.lanes) * sizeof(int32_t);
  const size_t scales = std::lcm<size_t, size_t>(tile.columns, tile.lanes);
  switch (tile.epilogue) {
    case Epilogue::kNone:
      break;
    case Epilogue::kClamp:
      return biases;
    case Epilogue::kRequantize:
      return biases + scales * PackedScaleBytes(kernel.info->requantization);
    case Epilogue::kRequantize16:
      return 2 * sizeof(double) * tile.columns;
  }
  return 0;
}

OperandLayout PackedLayout(const GemmTile& tile, Side side, const OperandLayout& source,
                           size_t lines, size_t depth) {
  OperandLayout layout = KernelLayout(tile, side);
  layout.zero_point = PackedZeroPoint(source, layout.type);
  layout.stride = layout.IsSlabs()
                      ? SaturatingProduct({lines, layout.group})
                      : SaturatingProduct({RoundUp(depth, DepthMultiple(tile)), layout.width});
  return layout;
}

bool ReadsInPlace(const GemmTile& tile, Side side, const GemmProblem& problem) {
  if (side == Side::kLeft && tile.form == GemmForm::kWindows) return true;
  const OperandLayout& source = problem.operand(side).layout;
  const OperandLayout wanted = KernelLayout(tile, side);
  if (wanted.type != source.type || problem.depth.total() % DepthMultiple(tile) != 0) return false;
  // A dense vector is both a row and a column.
  if (wanted.IsRows() && problem.lines(side) == 1 && source.stride == 1) return true;
  return wanted.order == source.order && wanted.width == source.width &&
         wanted.group == source.group;
}

}  // namespace kernsmith
