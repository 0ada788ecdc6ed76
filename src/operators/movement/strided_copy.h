// Moving elements between any two strided layouts.
#pragma once

#include <cstddef>

#include "src/configs/kernel_choice.h"
#include "src/kernels/movement/copy.h"
#include "src/kernels/movement/transpose.h"
#include "src/operators/layer/loop_nest.h"

namespace kernsmith {

// Gives the two loops that matter most to a kernel, and runs the others round it.
class StridedCopy {
 public:
  // Strides count bytes. The output's fall from the outermost loop to the innermost.
  StridedCopy(const LoopNest& loops, size_t element_bytes, const KernelChoice& choice);

  const KernelInfo& kernel() const {
    return transpose_ != nullptr ? transpose_->info : copy_->info;
  }

  // Both point at the element of the first step.
  void Run(const std::byte* input, std::byte* output, Share share) const;

 private:
  bool PlanTranspose(size_t element_bytes, const KernelChoice& choice);
  void CopyRows(const std::byte* input, std::byte* output, ItemRange rows) const;

  LoopNest outer_loops_;
  const TransposeKernel* transpose_ = nullptr;
  TransposeShape matrix_{};
  const CopyKernel* copy_ = nullptr;
  CopyArgs rows_{};
};

}  // namespace kernsmith
