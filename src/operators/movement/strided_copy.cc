#include "src/operators/movement/strided_copy.h"

#include <algorithm>
#include <utility>

#include "src/configs/select.h"
#include "src/generated/copy.h"
#include "src/generated/transpose.h"

namespace kernsmith {
namespace {

constexpr size_t kInput = 0, kOutput = 1;

// What threads take at least: of a single run, in bytes; and of a matrix, along its longer side.
// No tile is longer than that.
constexpr size_t kRunPiece = 4096, kMatrixPiece = 64;

// With this many turns of the outer loops, threads take whole turns.
constexpr size_t kEnoughTurns = 16;

// A kernel call costs about as much as moving this many short runs.
constexpr size_t kRunsPerCall = 16;

bool Fits(const TransposeKernel& kernel, const TransposeShape& shape, size_t element_bytes) {
  const auto is_whole = [&](size_t size, size_t tile, ptrdiff_t stride) {
    return size == tile && stride == static_cast<ptrdiff_t>(size * element_bytes);
  };
  return kernel.element_bytes == element_bytes && shape.rows >= kernel.rows &&
         shape.columns >= kernel.columns &&
         (!kernel.dense_input || is_whole(shape.columns, kernel.columns, shape.input_stride)) &&
         (!kernel.dense_output || is_whole(shape.rows, kernel.rows, shape.output_stride));
}

// The part of `size` that these pieces cover. The last of `count` takes what is left over.
ItemRange Covered(ItemRange pieces, size_t count, size_t piece, size_t size) {
  return {pieces.begin * piece, pieces.end == count ? size : pieces.end * piece};
}

}  // namespace

StridedCopy::StridedCopy(LoopNest<2> loops, size_t element_bytes, const KernelChoice& choice)
    : empty_(loops.turns() == 0 || element_bytes == 0), outer_loops_(std::move(loops)) {
  // Elements that are neighbours on both sides move as one larger element.
  const auto dense = static_cast<ptrdiff_t>(element_bytes);
  if (outer_loops_.innermost().strides == std::array{dense, dense}) {
    element_bytes *= outer_loops_.PopInnermost().size;
  }
  contiguous_ = outer_loops_.loops().empty();
  cost_ = CostOfBytes(2 * static_cast<double>(outer_loops_.turns()) *
                      static_cast<double>(std::max<size_t>(element_bytes, 4)));
  if (TryTranspose(element_bytes, choice)) return;

  const Loop<2> rows = TakeRows(element_bytes);
  copy_ = &SelectKernel<CopyKernel>(choice);
  rows_.rows = rows.size;
  rows_.bytes = element_bytes;
  rows_.input_stride = rows.strides[kInput];
  rows_.output_stride = rows.strides[kOutput];
  pieces_ = contiguous_ ? std::max<size_t>(element_bytes / kRunPiece, 1) : rows.size;
}

// It is a transposition if one loop is dense in the output and another in the input.
bool StridedCopy::TryTranspose(size_t element_bytes, const KernelChoice& choice) {
  const auto dense = static_cast<ptrdiff_t>(element_bytes);
  LoopNest<2> others = outer_loops_;
  const Loop<2> rows = others.PopInnermost();
  const auto found = std::ranges::find_if(
      others.loops(), [&](const Loop<2>& loop) { return loop.strides[kInput] == dense; });
  if (rows.strides[kOutput] != dense || found == others.loops().end()) return false;
  const Loop<2> columns = others.Remove(found - others.loops().begin());
  matrix_ = {rows.size, columns.size, rows.strides[kInput], columns.strides[kOutput]};
  transpose_ = SelectKernel<TransposeKernel>(
      choice, [&](const TransposeKernel& kernel) { return Fits(kernel, matrix_, element_bytes); });
  if (transpose_ == nullptr) return false;
  outer_loops_ = others;
  pieces_ = std::max<size_t>(std::max(rows.size, columns.size) / kMatrixPiece, 1);
  return true;
}

// The innermost loop, unless that is a few short runs and the next is longer.
Loop<2> StridedCopy::TakeRows(size_t element_bytes) {
  const auto& loops = outer_loops_.loops();
  const size_t turns = outer_loops_.innermost().size;
  if (loops.size() >= 2 && turns < kRunsPerCall && element_bytes < kCacheLineBytes &&
      loops[loops.size() - 2].size > 2 * turns) {
    return outer_loops_.Remove(loops.size() - 2);
  }
  return outer_loops_.PopInnermost();
}

void StridedCopy::Copy(const std::byte* input, std::byte* output, ItemRange pieces) const {
  CopyArgs args = rows_;
  if (contiguous_) {
    const ItemRange bytes = Covered(pieces, pieces_, kRunPiece, args.bytes);
    args.input = input + bytes.begin;
    args.output = output + bytes.begin;
    args.bytes = bytes.size();
  } else {
    args.input = input + static_cast<ptrdiff_t>(pieces.begin) * args.input_stride;
    args.output = output + static_cast<ptrdiff_t>(pieces.begin) * args.output_stride;
    args.rows = pieces.size();
  }
  copy_->run(args);
}

void StridedCopy::Transpose(const std::byte* input, std::byte* output, ItemRange pieces) const {
  TransposeShape shape = matrix_;
  const bool tall = shape.rows > shape.columns;
  size_t& side = tall ? shape.rows : shape.columns;
  const ItemRange part = Covered(pieces, pieces_, kMatrixPiece, side);
  side = part.size();
  const auto first = static_cast<ptrdiff_t>(part.begin);
  const auto element_bytes = static_cast<ptrdiff_t>(transpose_->element_bytes);
  transpose_->run({input + first * (tall ? shape.input_stride : element_bytes),
                   output + first * (tall ? element_bytes : shape.output_stride), shape});
}

void StridedCopy::Run(const std::byte* input, std::byte* output, Scheduler& scheduler) const {
  if (empty_ || (contiguous_ && input == output)) return;
  const auto run = [&](const LoopNest<2>::Offsets& at, ItemRange pieces) {
    if (copy_ != nullptr) return Copy(input + at[kInput], output + at[kOutput], pieces);
    Transpose(input + at[kInput], output + at[kOutput], pieces);
  };
  const size_t turns = outer_loops_.turns();
  if (turns >= kEnoughTurns) {
    return scheduler.Run(turns, cost_, [&](ItemRange own, std::byte*) {
      outer_loops_.ForEach(own, [&](const auto& at) { run(at, {0, pieces_}); });
    });
  }
  scheduler.Run(pieces_, cost_, [&](ItemRange pieces, std::byte*) {
    outer_loops_.ForEach([&](const auto& at) { run(at, pieces); });
  });
}

}  // namespace kernsmith
