#include "src/operators/matmul/blocked_product.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/kernels/matmul/pack.h"

// With zero points za and zb left after packing, a kernel sums a * b where
//   (a - za) * (b - zb) = a * b - za * b - (a - za) * zb
// is wanted. Summed over the depth, the second term is a column's excess and the third a row's.

namespace kernsmith {
namespace {

size_t WholeCacheLines(size_t bytes) {
  return SaturatingProduct({DivideRoundUp(bytes, kCacheLineBytes), kCacheLineBytes});
}

const std::byte* Advance(const void* pointer, size_t bytes) {
  return static_cast<const std::byte*>(pointer) + bytes;
}

}  // namespace

Status BlockedProduct::Prepare(const MatMulKernel& kernel, const MatMulParams& params,
                               LineRange columns, const Cpu& cpu) {
  const size_t column_count = columns.end - columns.begin;
  MatMulParams share = params;
  share.n = column_count;
  kernel_ = &kernel;
  blocks_ = ChooseMatMulBlocks(kernel, share, cpu);
  depth_ = params.k;
  last_depth_ = RoundUp((depth_ - 1) % blocks_.depth + 1, DepthMultiple(kernel));
  block_size_ = BlockSize(params.layout);
  operand_size_ = ElementSize(OperandType(params.type));
  output_size_ = ElementSize(ProductType(params.type));
  output_stride_ = params.c_stride != 0 ? params.c_stride : params.n * block_size_;
  first_column_ = columns.begin;

  left_.caller = CallerLayout(params, Side::kLeft);
  right_.caller = CallerLayout(params, Side::kRight);
  right_.origin = right_.caller.Offset(columns.begin, 0);
  if (kernel.form != MatMulForm::kUnpacked) {
    left_.has_excess = PackedLayout(kernel, Side::kRight, right_.caller, 1, 1).zero_point != 0;
    right_.has_excess =
        PackedLayout(kernel, Side::kLeft, left_.caller, 1, 1).zero_point != 0 || kernel.biases_left;
  }
  if (right_.has_excess) {
    zeros_bytes_ = WholeCacheLines(RoundUp(blocks_.depth, kernel.depth) *
                                   PackedLayout(kernel, Side::kLeft, left_.caller, 1, 1).width);
  }
  scratch_bytes_ = zeros_bytes_;
  PlanOperand(Side::kLeft, params, params.m, blocks_.rows);
  PlanOperand(Side::kRight, params, column_count, blocks_.columns);
  if (left_.source != Source::kPackedEachRun && !left_.has_excess) blocks_.rows = params.m;

  whole_ = {.rows = params.m,
            .columns = column_count,
            .depth = depth_,
            .left_stride = left_.caller.stride,
            .right_stride = right_.caller.stride,
            .output_stride = output_stride_,
            .left_zero_point = left_.caller.zero_point,
            .right_zero_point = right_.caller.zero_point};
  const auto flip = [](const Operand& operand) -> uint8_t {
    return operand.caller.type == operand.packed.type ? 0 : 0x80;
  };
  staging_ = {.left_stride = left_.caller.stride,
              .right_stride = right_.caller.stride,
              .left_flip = flip(left_),
              .right_flip = flip(right_),
              .left_zero_point = static_cast<uint8_t>(left_.packed.zero_point)};
  is_one_call_ = left_.source == Source::kInPlace && right_.source == Source::kInPlace &&
                 !left_.has_excess && !right_.has_excess && blocks_.columns == column_count &&
                 blocks_.depth == depth_;

  KERNSMITH_RETURN_IF_ERROR(PackConstant(Side::kLeft, params.constant_a, params.m));
  return PackConstant(Side::kRight, params.constant_b, column_count);
}

void BlockedProduct::PlanOperand(Side side, const MatMulParams& params, size_t lines,
                                 size_t block_lines) {
  const bool left = side == Side::kLeft;
  Operand& operand = left ? left_ : right_;
  if ((left ? params.constant_a : params.constant_b) != nullptr) {
    operand.source = Source::kConstant;
    block_lines = lines;
  } else if (!ReadsInPlace(*kernel_, side, operand.caller, lines, depth_)) {
    operand.source = Source::kPackedEachRun;
  }
  // SumRows runs before the kernel, and needs its rows packed by then.
  operand.is_staged = KernelStages(*kernel_, side, operand.caller) &&
                      !(left && operand.has_excess) &&
                      (operand.source == Source::kPackedEachRun ||
                       (operand.source == Source::kInPlace && operand.has_excess));
  operand.packed = PackedLayout(*kernel_, side, operand.caller, block_lines, blocks_.depth);
  operand.last_packed = PackedLayout(*kernel_, side, operand.caller, block_lines, last_depth_);
  if (operand.source != Source::kInPlace) {
    operand.excess_offset =
        WholeCacheLines(PackedBytes(*kernel_, operand.packed, block_lines, blocks_.depth));
  }
  const size_t excess_bytes =
      SaturatingProduct({RoundUp(block_lines, left ? kernel_->rows : kernel_->columns), block_size_,
                         sizeof(int32_t)});
  operand.block_bytes =
      SaturatingSum(operand.excess_offset, operand.has_excess ? WholeCacheLines(excess_bytes) : 0);
  if (operand.source != Source::kConstant) {
    operand.scratch_offset = scratch_bytes_;
    scratch_bytes_ = SaturatingSum(scratch_bytes_, operand.block_bytes);
  }
}

Status BlockedProduct::PackConstant(Side side, const void* matrix, size_t lines) {
  if (matrix == nullptr) return {};
  Operand& operand = side == Side::kLeft ? left_ : right_;
  const size_t bytes =
      SaturatingProduct({DivideRoundUp(depth_, blocks_.depth), operand.block_bytes});
  KERNSMITH_ASSIGN_OR_RETURN(operand.constant,
                             Buffer::Allocate(SaturatingSum(bytes, zeros_bytes_)));
  std::byte* block = operand.constant.data();
  std::byte* const zeros = block + bytes;
  for (size_t k = 0; k < depth_; k += blocks_.depth, block += operand.block_bytes) {
    Stage(side, matrix, {0, lines}, k, /*packs=*/true, block, zeros);
  }
  return {};
}

// The kernel itself finds the column excess, as the product of a line of A's zero point with B.
void BlockedProduct::SumColumns(const View& right, size_t columns, size_t depth, std::byte* zeros,
                                void* excess) const {
  std::memset(zeros, left_.packed.zero_point, zeros_bytes_);
  kernel_->run({.rows = block_size_,
                .columns = columns,
                .depth = depth,
                .left = zeros,
                .right = right.elements,
                .right_stride = right.stride,
                .output = excess});
}

void BlockedProduct::Pack(Side side, const void* source, size_t lines, size_t depth,
                          const OperandLayout& layout, void* block) const {
  if (side == Side::kRight || kernel_->form != MatMulForm::kTall) {
    return PackOperand((side == Side::kLeft ? left_ : right_).caller, source, lines, depth, layout,
                       block);
  }
  MatMulStaging staging = staging_;
  staging.left = source;
  staging.depth = depth;
  kernel_->run({.rows = lines,
                .depth = depth,
                .left = block,
                .left_stride = layout.stride,
                .staging = &staging});
}

BlockedProduct::View BlockedProduct::Stage(Side side, const void* matrix, LineRange lines, size_t k,
                                           bool packs, std::byte* block, std::byte* zeros) const {
  const Operand& operand = side == Side::kLeft ? left_ : right_;
  const size_t count = lines.end - lines.begin;
  const size_t offset = (lines.begin | k) == 0 ? 0 : operand.caller.Offset(lines.begin, k);
  const OperandLayout* layout = &operand.caller;
  const void* elements = Advance(matrix, (operand.origin + offset) * operand_size_);
  const void* const unstaged = operand.is_staged ? elements : nullptr;
  if (packs) {
    layout = k + blocks_.depth < depth_ ? &operand.packed : &operand.last_packed;
    if (!operand.is_staged) Pack(side, elements, count, BlockDepth(k), *layout, block);
    elements = block;
  }
  View view{
      .elements = elements, .stride = layout->stride, .excess = nullptr, .unstaged = unstaged};
  if (!operand.has_excess) return view;

  void* const excess = block + operand.excess_offset;
  if (side == Side::kLeft) {
    SumRows(*layout, elements, count, BlockDepth(k), right_.packed.zero_point,
            static_cast<int32_t*>(excess));
  } else if (!operand.is_staged) {
    SumColumns(view, count, KernelDepth(k), zeros, excess);
  }
  view.excess = excess;
  return view;
}

inline BlockedProduct::View BlockedProduct::Fetch(Side side, const void* matrix, LineRange lines,
                                                  size_t k, std::byte* scratch) const {
  const Operand& operand = side == Side::kLeft ? left_ : right_;
  if (operand.source == Source::kInPlace && !operand.has_excess && (lines.begin | k) == 0) {
    // All that a small product needs, and worth keeping short.
    return {Advance(matrix, operand.origin * operand_size_), operand.caller.stride, nullptr};
  }
  if (operand.source != Source::kConstant) {
    return Stage(side, matrix, lines, k, operand.source == Source::kPackedEachRun,
                 scratch + operand.scratch_offset, scratch);
  }
  const OperandLayout& layout = k + blocks_.depth < depth_ ? operand.packed : operand.last_packed;
  const std::byte* const block = operand.constant.data() + k / blocks_.depth * operand.block_bytes;
  const size_t excess_size = side == Side::kLeft ? sizeof(int32_t) : block_size_ * output_size_;
  return {block + layout.Offset(lines.begin, 0) * ElementSize(layout.type), layout.stride,
          operand.has_excess ? block + operand.excess_offset + lines.begin * excess_size : nullptr};
}

void BlockedProduct::Run(const void* a, const void* b, void* c, LineRange rows, LineRange columns,
                         std::byte* scratch) const {
  MatMulStaging staging = staging_;
  MatMulArgs args = whole_;
  args.staging = &staging;
  // If one block holds all of A, it is fetched once for all the columns.
  const bool keeps_left = rows.end - rows.begin <= blocks_.rows && depth_ == blocks_.depth;
  View left{};
  for (size_t column = columns.begin; column < columns.end; column += blocks_.columns) {
    const size_t column_end = std::min(columns.end, column + blocks_.columns);
    for (size_t k = 0; k < depth_; k += blocks_.depth) {
      const View right = Fetch(Side::kRight, b, {column, column_end}, k, scratch);
      for (size_t row = rows.begin; row < rows.end; row += blocks_.rows) {
        const size_t row_end = std::min(rows.end, row + blocks_.rows);
        left.unstaged = nullptr;
        if (!keeps_left || column == columns.begin)
          left = Fetch(Side::kLeft, a, {row, row_end}, k, scratch);
        const size_t offset = (row == 0 ? 0 : row / block_size_ * output_stride_) +
                              (first_column_ + column) * block_size_;
        staging.left = left.unstaged;
        staging.right = row == rows.begin ? right.unstaged : nullptr;
        staging.depth = BlockDepth(k);
        args.rows = row_end - row;
        args.columns = column_end - column;
        args.depth = KernelDepth(k);
        args.left = left.elements;
        args.left_stride = left.stride;
        args.right = right.elements;
        args.right_stride = right.stride;
        args.output = static_cast<std::byte*>(c) + offset * output_size_;
        args.accumulate = k != 0;
        args.column_excess = right.excess;
        args.row_excess = static_cast<const int32_t*>(left.excess);
        kernel_->run(args);
      }
    }
  }
}

}  // namespace kernsmith
