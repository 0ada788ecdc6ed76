// One kernel's share of a matrix product: the loops over cache blocks, and the packing in them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/matmul.h"
#include "kernsmith/status.h"
#include "src/base/buffer.h"
#include "src/configs/cpu.h"
#include "src/kernels/matmul/matmul.h"
#include "src/kernels/matmul/operand.h"
#include "src/operators/matmul/blocking.h"

namespace kernsmith {

struct LineRange {
  size_t begin;
  size_t end;
};

class BlockedProduct {
 public:
  // Takes on these columns of a valid problem that has no size 0, and packs its constants.
  Status Prepare(const MatMulKernel& kernel, const MatMulParams& params, LineRange columns,
                 const Cpu& cpu);

  // SIZE_MAX if that overflows.
  size_t scratch_bytes() const { return scratch_bytes_; }

  // Computes part of C, given whole matrices. `columns` counts from this product's first, and both
  // ranges begin on a tile.
  void Run(const void* a, const void* b, void* c, LineRange rows, LineRange columns,
           std::byte* scratch) const;

  // All of this product, in one call of the kernel where that is enough.
  void RunWhole(const void* a, const void* b, void* c, std::byte* scratch) const {
    if (!is_one_call_) return Run(a, b, c, {0, whole_.rows}, {0, whole_.columns}, scratch);
    MatMulArgs args = whole_;
    args.left = a;
    args.right = static_cast<const std::byte*>(b) + right_.origin * operand_size_;
    args.output = static_cast<std::byte*>(c) + first_column_ * output_size_;
    kernel_->run(args);
  }

 private:
  enum class Source : uint8_t { kInPlace, kPackedEachRun, kConstant };

  // A packed block is its elements, then the excess of each line where there is one. A constant is
  // one such block, of all its lines, for each block of the depth.
  struct Operand {
    Source source = Source::kInPlace;
    bool has_excess = false;
    bool is_staged = false;  // The kernel does what each run needs done.
    OperandLayout caller;
    OperandLayout packed;
    OperandLayout last_packed;  // For the last block of the depth.
    size_t origin = 0;          // Of this product's first line in the caller's matrix.
    size_t excess_offset = 0;
    size_t block_bytes = 0;
    size_t scratch_offset = 0;
    Buffer constant;
  };

  // What a kernel needs to read a block.
  struct View {
    const void* elements;
    size_t stride;
    const void* excess;
    const void* unstaged = nullptr;  // The caller's block, if the kernel has yet to stage it.
  };

  void PlanOperand(Side side, const MatMulParams& params, size_t lines, size_t block_lines);
  Status PackConstant(Side side, const void* matrix, size_t lines);
  View Fetch(Side side, const void* matrix, LineRange lines, size_t k, std::byte* scratch) const;
  View Stage(Side side, const void* matrix, LineRange lines, size_t k, bool packs, std::byte* block,
             std::byte* zeros) const;
  void Pack(Side side, const void* source, size_t lines, size_t depth, const OperandLayout& layout,
            void* block) const;
  void SumColumns(const View& right, size_t columns, size_t depth, std::byte* zeros,
                  void* excess) const;
  size_t BlockDepth(size_t k) const {
    return depth_ - k < blocks_.depth ? depth_ - k : blocks_.depth;
  }
  size_t KernelDepth(size_t k) const {
    return k + blocks_.depth < depth_ ? blocks_.depth : last_depth_;
  }

  const MatMulKernel* kernel_ = nullptr;
  MatMulBlocks blocks_{};
  size_t depth_ = 0;
  size_t last_depth_ = 0;  // Of the last block, padded for the kernel.
  size_t block_size_ = 1;  // Of the layout.
  size_t operand_size_ = 0;
  size_t output_size_ = 0;
  size_t output_stride_ = 0;
  size_t first_column_ = 0;
  size_t zeros_bytes_ = 0;  // Scratch begins with room for a line of A's zero point.
  size_t scratch_bytes_ = 0;
  bool is_one_call_ = false;  // With both operands in place.
  MatMulArgs whole_{};        // The arguments of that call, less the matrices.
  MatMulStaging staging_{};   // Likewise.
  Operand left_;
  Operand right_;
};

}  // namespace kernsmith
