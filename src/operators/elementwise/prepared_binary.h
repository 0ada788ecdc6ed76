// A binary operation on ranges of elements: a kernel and its parameters.
#pragma once

#include <cstddef>

#include "kernsmith/binary.h"
#include "kernsmith/status.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/elementwise/binary.h"

namespace kernsmith {

// Immutable, so any number of threads may run it. Running allocates nothing.
class PreparedBinary {
 public:
  static Result<PreparedBinary> Create(BinaryOp op, const BinaryParams& params,
                                       const KernelChoice& choice);

  const KernelInfo& kernel() const { return kernel_->info; }
  DataType type() const { return kernel_->type; }

  // `operands` may be kScalarA or kScalarB. The output may be a vector operand.
  void Run(size_t count, const void* a, const void* b, void* output,
           unsigned operands = kVectorVector) const {
    kernel_->run(count, a, b, output, params_, operands | clamp_flag_);
  }

 private:
  PreparedBinary(const BinaryKernel& kernel, const BinaryKernelParams& params, bool clamps)
      : kernel_(&kernel), params_(params), clamp_flag_(clamps ? unsigned{kClamped} : 0) {}

  const BinaryKernel* kernel_;
  BinaryKernelParams params_;
  unsigned clamp_flag_;
};

}  // namespace kernsmith
