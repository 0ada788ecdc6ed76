// Dense convolution and fully connected layers, as matrix products.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/gemm/gemm.h"
#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// Takes every layer that is not depthwise.
PackConvolution PackGemmConvolution;

// The kernel that it packs for. Without `problem.weights`, none that depends on their values.
AnyGemmKernel SelectConvolutionKernel(const ConvolutionProblem& problem,
                                      const ConvolutionGeometry& expected,
                                      const KernelChoice& choice);

// The most that it allocates.
size_t GemmPackedBytes(const ConvolutionProblem& problem, const ConvolutionGeometry& expected,
                       const KernelChoice& choice);

// The kernel of a large layer.
AnyGemmKernel TypicalGemmKernel(Arithmetic arithmetic, const KernelChoice& choice);

// The 8-bit type that the chosen kernels read.
inline DataType GemmInputType(const KernelChoice& choice) {
  return TypicalGemmKernel(Arithmetic::kQuantized, choice).tile->input;
}

}  // namespace kernsmith
