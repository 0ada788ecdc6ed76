#include "src/operators/gemm/driver.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace kernsmith {
namespace {

// Only the last block of the depth is clamped.
constexpr EpilogueParams kUnfinished = {.min = -INFINITY, .max = INFINITY};

// With more strips than this, fetching the right side is too small a part of the time to hide.
constexpr size_t kMostPrefetchingStrips = 64;

}  // namespace

GemmDriver::GemmDriver(const AnyGemmKernel& kernel, const GemmProblem& problem,
                       const KernelChoice& choice, const Operand* right)
    : kernel_(kernel),
      blocks_(ChooseBlocks(*kernel.tile, problem, choice.cpu)),
      left_(kernel, Side::kLeft, problem, blocks_.rows, blocks_.depth, choice),
      right_(right != nullptr
                 ? *right
                 : Operand(kernel, Side::kRight, problem, blocks_.columns, blocks_.depth, choice)),
      args_{.rows = problem.rows,
            .columns = problem.columns,
            .depth = problem.depth.total(),
            .left_stride = problem.left.layout.stride,
            .right_stride = problem.right.layout.stride,
            .left_zero_point = left_.packed().zero_point,
            .right_zero_point = right_.packed().zero_point},
      output_size_(ElementSize(kernel.tile->output)),
      step_bytes_(ElementSize(kernel.tile->right) * kernel.tile->columns * kernel.tile->depth),
      column_params_bytes_(ColumnParamsBytes(kernel)) {
  if (left_.scratch_bytes() == 0) blocks_.rows = SIZE_MAX;
  is_one_call_ = left_.is_in_place() && right_.is_in_place() &&
                 blocks_.columns == problem.columns && blocks_.depth == args_.depth;
}

// The table of steps, not the pointer, says where in a window a block of the depth lies.
inline void GemmDriver::MoveWindows(const GemmArgs& whole, size_t column, size_t k,
                                    GemmArgs& args) const {
  const GemmTile& tile = *kernel_.tile;
  const size_t panel = column == 0 ? 0 : column / tile.columns;
  const size_t earlier_entries = k == 0 ? 0 : k / tile.depth + k / blocks_.depth;
  args.windows.steps = whole.windows.steps + panel * whole.windows.steps_stride + earlier_entries;
  args.column_params =
      static_cast<const std::byte*>(whole.column_params) + panel * column_params_bytes_;
  args.epilogue = k + blocks_.depth < whole.depth ? &kUnfinished : whole.epilogue;
}

// The block of a constant that follows the one at `column` and `k`.
inline const void* GemmDriver::Upcoming(const GemmArgs& whole, ItemRange later_columns,
                                        size_t column, size_t k) const {
  if (k + blocks_.depth < whole.depth) return right_.Find(column, k + blocks_.depth).elements;
  return later_columns.size() > 0 ? right_.Find(later_columns.begin, 0).elements : whole.upcoming;
}

void GemmDriver::Run(const GemmArgs& whole, ItemRange rows, ItemRange columns,
                     std::byte* scratch) const {
  const GemmTile& tile = *kernel_.tile;
  const bool has_windows = tile.form == GemmForm::kWindows;
  // If one block holds all of the left side, it is fetched once for all the columns.
  const bool keeps_left = rows.size() <= blocks_.rows && whole.depth == blocks_.depth;
  // The strips of one call share the prefetching of the next block.
  const bool prefetches = right_.is_constant() && rows.size() > tile.rows &&
                          rows.size() <= std::min(blocks_.rows, kMostPrefetchingStrips * tile.rows);
  GemmArgs args = whole;
  Operand::Block left = {whole.left, whole.left_stride, nullptr};
  for (size_t column = columns.begin; column < columns.end; column += args.columns) {
    args.columns = std::min(columns.end - column, blocks_.columns);
    const ItemRange block_columns = {column, column + args.columns};
    for (size_t k = 0; k < whole.depth; k += blocks_.depth) {
      const Operand::Block right = right_.Fetch(whole.right, block_columns, k, scratch);
      args.right = right.elements;
      args.right_stride = right.stride;
      args.column_excess = right.excess;
      // Depths of tiles are powers of two.
      args.depth = (std::min(whole.depth - k, blocks_.depth) + DepthMultiple(tile) - 1) &
                   ~(DepthMultiple(tile) - 1);
      args.accumulate = k != 0;
      args.upcoming =
          prefetches ? Upcoming(whole, {block_columns.end, columns.end}, column, k) : nullptr;
      if (args.upcoming != nullptr) {
        args.upcoming_stride = DivideRoundUp(step_bytes_, rows.size() / tile.rows);
      }
      if (has_windows) MoveWindows(whole, column, k, args);
      for (size_t row = rows.begin; row < rows.end; row += args.rows) {
        args.rows = std::min(rows.end - row, blocks_.rows);
        if (!has_windows && (!keeps_left || column == columns.begin)) {
          left =
              left_.Fetch(whole.left, {row, row + args.rows}, k, scratch + right_.scratch_bytes());
        }
        args.left = left.elements;
        args.left_stride = left.stride;
        args.row_excess = static_cast<const int32_t*>(left.excess);
        const size_t offset =
            (row == rows.begin ? 0 : (row - rows.begin) / tile.block * whole.output_stride) +
            (column - columns.begin) * tile.block;
        args.output = static_cast<std::byte*>(whole.output) + offset * output_size_;
        kernel_.run(args);
      }
    }
  }
}

}  // namespace kernsmith
