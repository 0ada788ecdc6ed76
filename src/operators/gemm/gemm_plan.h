// Running a packed dense layer on one size of image.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "kernsmith/status.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/gemm/gemm.h"
#include "src/operators/convolution/algorithm.h"
#include "src/operators/gemm/weights.h"

namespace kernsmith {

// What is kept of a layer after packing.
struct GemmLayer {
  ConvolutionProblem problem;    // Without its arrays.
  int32_t input_zero_point = 0;  // In the type that the kernels read.
  PackedWeights weights;
};

// Whether each output reads just its own pixel.
bool IsPointwise(const ConvolutionProblem& problem, const ConvolutionGeometry& geometry);

// The plan refers to `layer`.
Result<std::unique_ptr<ConvolutionPlan>> PlanGemm(const GemmLayer& layer,
                                                  const AnyGemmKernel& kernel,
                                                  const ConvolutionGeometry& geometry,
                                                  const KernelChoice& choice);

}  // namespace kernsmith
