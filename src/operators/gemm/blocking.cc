#include "src/operators/gemm/blocking.h"

#include <algorithm>
#include <cstddef>

#include "src/base/sizes.h"
#include "src/configs/gemm_cost.h"

namespace kernsmith {
namespace {

constexpr size_t kDepthUnit = 64;  // A multiple of every kernel's depth.

// Splits `size` evenly into multiples of `unit`, of at most `limit` if one unit is no more.
size_t EvenBlock(size_t size, size_t limit, size_t unit) {
  if (size <= std::max(limit, unit)) return size;
  const size_t blocks = DivideRoundUp(size, std::max(limit / unit, size_t{1}) * unit);
  return RoundUp(DivideRoundUp(size, blocks), unit);
}

// How many rows of a right side that is read in place to follow from end to end, or 0 if it stays
// in the cache. Rows far apart prefetch badly from beyond L2, and only so many at once do well.
size_t StreamedDepth(const GemmTile& tile, const GemmProblem& problem, const Cpu& cpu) {
  if (tile.form != GemmForm::kUnpacked || !CanAccumulate(tile)) return 0;
  if (problem.rows > tile.rows) return OutgrowsL2(tile, problem, cpu) ? 32 : 0;
  const size_t bytes =
      SaturatingProduct({problem.columns, problem.depth.total(), ElementSize(tile.right)});
  if (bytes <= cpu.l2_bytes / 2) return 0;
  return problem.rows <= 4 ? 8 : 16;
}

}  // namespace

// A strip of the left side stays in L1 while a block of the right streams past it from L2.
GemmBlocks ChooseBlocks(const GemmTile& tile, const GemmProblem& problem, const Cpu& cpu) {
  size_t depth = problem.depth.total();
  if (const size_t streamed = StreamedDepth(tile, problem, cpu); streamed != 0) {
    return {.rows = problem.rows, .columns = problem.columns, .depth = std::min(depth, streamed)};
  }
  // A constant shares L2 with its next block, which is being prefetched. With few rows to use it,
  // any other right side is packed only as far ahead as L1 holds.
  size_t right_bytes = cpu.l2_bytes / (problem.right.is_constant ? 4 : 2);
  if (tile.form == GemmForm::kPanels && !problem.right.is_constant &&
      problem.rows <= size_t{4} * tile.rows) {
    right_bytes = cpu.l1_bytes / 2;
  }
  const size_t right_elements = right_bytes / ElementSize(tile.right);
  if (CanAccumulate(tile)) {
    // A tile with an epilogue resumes slowly, so it is cut only to keep one panel in L2.
    const size_t limit =
        tile.form == GemmForm::kWindows ? right_elements / tile.columns : DepthInL1(tile, cpu);
    depth = EvenBlock(depth, limit, kDepthUnit);
  }
  return {
      .rows = EvenBlock(problem.rows, cpu.l1_bytes / 2 / ElementSize(tile.left) / depth, tile.rows),
      .columns = EvenBlock(problem.columns, right_elements / depth, tile.columns),
      .depth = depth};
}

}  // namespace kernsmith
