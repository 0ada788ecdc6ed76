// One side of a product: how its blocks get from the caller's matrix to the kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "kernsmith/status.h"
#include "src/base/buffer.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/gemm/gemm_pack.h"
#include "src/kernels/gemm/problem.h"
#include "src/operators/base/scheduler.h"

namespace kernsmith {

// The best packer from one layout into the other.
const GemmPackKernel& SelectPacker(const OperandLayout& from, const OperandLayout& to,
                                   const KernelChoice& choice);

// Copies share a packed constant.
class Operand {
 public:
  // What a kernel needs to read a block.
  struct Block {
    const void* elements;
    size_t stride;
    const void* excess;
  };

  Operand() = default;
  // Takes up to `block_lines` by `block_depth` elements at a time.
  Operand(const AnyGemmKernel& kernel, Side side, const GemmProblem& problem, size_t block_lines,
          size_t block_depth, const KernelChoice& choice);

  // Packs these lines of a constant, the first of which begins a panel and is at `first`.
  Status PackConstant(const void* first, ItemRange lines);

  size_t block_depth() const { return block_depth_; }
  size_t constant_bytes() const;
  // For Fetch, in whole cache lines. Both are SIZE_MAX if they overflow.
  size_t scratch_bytes() const { return is_constant_ ? 0 : block_bytes_; }
  bool is_constant() const { return is_constant_; }
  bool is_in_place() const { return packer_ == nullptr && !has_excess_; }
  const OperandLayout& packed() const { return packed_; }

  // The block at these lines, which begin on a tile, and at depth `k`, which begins a block.
  Block Fetch(const void* matrix, ItemRange lines, size_t k, std::byte* scratch) const {
    // All that a small product needs, and worth keeping short.
    if (is_in_place() && (lines.begin | k) == 0) return {matrix, caller_.stride, nullptr};
    return is_constant_ ? Find(lines.begin, k) : Read(matrix, lines, k, scratch);
  }

  // The same, of a constant.
  Block Find(size_t line, size_t k) const;

 private:
  const OperandLayout& LayoutAt(size_t k) const {
    return k + block_depth_ < depth_ ? packed_ : last_packed_;
  }
  Block Read(const void* matrix, ItemRange lines, size_t k, std::byte* scratch) const;
  Block Pack(const void* source, ItemRange lines, size_t k, std::byte* block) const;
  void FindExcess(const PackArgs& args, std::byte* block) const;

  AnyGemmKernel kernel_;
  bool is_constant_ = false;
  bool has_excess_ = false;
  const GemmPackKernel* packer_ = nullptr;  // Null if the kernel reads the caller's elements.
  const GemmPackKernel* summer_ = nullptr;  // For the excess, if the packer does not find it.
  OperandLayout caller_;
  OperandLayout packed_;
  OperandLayout last_packed_;  // For the last block of the depth.
  int32_t other_zero_point_ = 0;
  size_t depth_ = 0;
  size_t block_depth_ = 0;
  // Of one element.
  size_t caller_size_ = 0;
  size_t packed_size_ = 0;
  size_t excess_size_ = 0;
  // A block is its packed elements, the excess of each line, and a line of the other side's zero
  // point, as far as it needs them. A constant is a block of all its lines for each of the depth.
  size_t excess_offset_ = 0;
  size_t zeros_offset_ = 0;
  size_t block_bytes_ = 0;
  std::shared_ptr<Buffer> constant_;
};

}  // namespace kernsmith
