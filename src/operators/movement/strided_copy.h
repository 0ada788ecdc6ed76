// Moving elements between any two strided layouts: what slices, transposes and the like are made
// of.
#pragma once

#include <cstddef>

#include "src/configs/kernel_choice.h"
#include "src/kernels/movement/copy.h"
#include "src/kernels/movement/transpose.h"
#include "src/operators/base/loop_nest.h"

namespace kernsmith {

// Gives the two loops that matter most to a kernel, and runs the others round it.
class StridedCopy {
 public:
  // Over the input and the output, in bytes. The output's strides fall toward the innermost loop.
  StridedCopy(LoopNest<2> loops, size_t element_bytes, const KernelChoice& choice);

  const KernelInfo& kernel() const {
    return transpose_ != nullptr ? transpose_->info : copy_->info;
  }

  bool empty() const { return empty_; }
  // Whether both sides are one run of bytes.
  bool contiguous() const { return contiguous_; }

  // Both point at the element of the first turn. If it is contiguous, they may be the same.
  void Run(const std::byte* input, std::byte* output, Scheduler& scheduler) const;

 private:
  bool TryTranspose(size_t element_bytes, const KernelChoice& choice);
  Loop<2> TakeRows(size_t element_bytes);
  // Some of the `pieces_` of one turn of the outer loops.
  void Copy(const std::byte* input, std::byte* output, ItemRange pieces) const;
  void Transpose(const std::byte* input, std::byte* output, ItemRange pieces) const;

  bool empty_;
  bool contiguous_ = false;
  Cost cost_;
  LoopNest<2> outer_loops_;
  size_t pieces_ = 1;
  const TransposeKernel* transpose_ = nullptr;
  TransposeShape matrix_{};
  const CopyKernel* copy_ = nullptr;
  CopyArgs rows_{};
};

}  // namespace kernsmith
