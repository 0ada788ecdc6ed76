// Running a packed dense layer on one size of image.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "kernsmith/status.h"
#include "src/configs/cpu.h"
#include "src/kernels/gemm/gemm.h"
#include "src/kernels/gemm/hybrid_quantize.h"
#include "src/kernels/gemm/pack.h"
#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// A kernel of any of the three families.
struct AnyGemmKernel {
  const KernelInfo* info;
  GemmFunction* run;
  GemmTile tile;
};

// What is kept of a layer after packing.
struct GemmLayer {
  ConvolutionProblem problem;  // Without its arrays.
  GemmDepth depth;
  int32_t input_zero_point = 0;  // In the type that the kernels read.
  GemmOutputParams output = {};
  HybridQuantizeKernel::Function* quantize = nullptr;  // Only in a hybrid layer.
  GemmPanels panels;
};

// The plan refers to `layer`.
Result<std::unique_ptr<ConvolutionPlan>> PlanGemm(const GemmLayer& layer,
                                                  const AnyGemmKernel& kernel,
                                                  const ConvolutionGeometry& geometry,
                                                  const Cpu& cpu);

}  // namespace kernsmith
