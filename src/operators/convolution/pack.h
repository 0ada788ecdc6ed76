// Packing a convolution's weights, once, for inputs of any size.
#pragma once

#include <cstddef>
#include <memory>

#include "kernsmith/convolution.h"
#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

struct X8FlipKernel;

// Immutable. It must outlive the steps that are planned from it.
struct ConvolutionWeights {
  ConvolutionParams params;  // Without its weights, scales and bias. Depthwise has I groups.
  Arithmetic arithmetic = Arithmetic::kFloat;
  std::unique_ptr<const PackedConvolution> packed;
  // Set if the kernels read the other 8-bit type. The input is then flipped a band at a time.
  const X8FlipKernel* flip = nullptr;

  size_t count() const {
    return params.output_channels * params.height.size * params.width.size *
           (params.input_channels / params.groups);
  }
  size_t bytes() const { return count() * (arithmetic == Arithmetic::kFloat ? sizeof(float) : 1); }
};

// The result serves any size of input. `typical` only says at which it should be fastest.
Result<ConvolutionWeights> PackConvolutionWeights(const ConvolutionParams& params,
                                                  ImageSize typical, const KernelChoice& choice);

}  // namespace kernsmith
