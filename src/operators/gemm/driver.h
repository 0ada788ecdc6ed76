// The one driver of matrix products: the loops over cache blocks, and the packing in them.
//
// It is the same for rows that are a matrix or the windows of an image, for a right side that is
// constant or computed, and for every kernel and epilogue.
#pragma once

#include <cstddef>

#include "kernsmith/status.h"
#include "src/base/sizes.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/gemm/gemm.h"
#include "src/kernels/gemm/problem.h"
#include "src/operators/gemm/blocking.h"
#include "src/operators/gemm/operand.h"

namespace kernsmith {

// Immutable once its constants are packed. Only that allocates.
class GemmDriver {
 public:
  GemmDriver() = default;
  // The problem has no size 0. If `right` is given, it is the constant right side, packed for this
  // kernel or for one that differs only in its rows.
  GemmDriver(const AnyGemmKernel& kernel, const GemmProblem& problem, const KernelChoice& choice,
             const Operand* right = nullptr);

  Operand& operand(Side side) { return side == Side::kLeft ? left_ : right_; }
  const Operand& operand(Side side) const { return side == Side::kLeft ? left_ : right_; }
  const GemmBlocks& blocks() const { return blocks_; }
  // SIZE_MAX if that overflows.
  size_t scratch_bytes() const {
    return SaturatingSum(left_.scratch_bytes(), right_.scratch_bytes());
  }

  // The arguments that the problem decides. The caller adds its matrices, the output's stride, and
  // what kWindows needs, with a table of steps for each block of the depth, one after another.
  const GemmArgs& args() const { return args_; }

  // Computes part of the product. The ranges begin on a tile, and `whole.output` at their corner.
  void Run(const GemmArgs& whole, ItemRange rows, ItemRange columns, std::byte* scratch) const;

  // All of it, in one call of the kernel where that is enough.
  void Run(const GemmArgs& whole, std::byte* scratch) const {
    if (is_one_call_) return kernel_.run(whole);
    Run(whole, {0, whole.rows}, {0, whole.columns}, scratch);
  }

 private:
  void MoveWindows(const GemmArgs& whole, size_t column, size_t k, GemmArgs& args) const;
  const void* Upcoming(const GemmArgs& whole, ItemRange later_columns, size_t column,
                       size_t k) const;

  AnyGemmKernel kernel_;
  GemmBlocks blocks_ = {};
  Operand left_;
  Operand right_;
  GemmArgs args_ = {};
  size_t output_size_ = 0;
  size_t step_bytes_ = 0;           // Of the right side.
  size_t column_params_bytes_ = 0;  // For one panel.
  bool is_one_call_ = false;        // With both sides in place.
};

}  // namespace kernsmith
