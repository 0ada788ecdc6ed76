// Convolution of float images with int8 weights, as a low-bit product.
#pragma once

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// Both are for kHybrid problems.
size_t LowbitConvolutionBytes(const ConvolutionProblem& problem, const KernelChoice& choice);
PackConvolution PackLowbitConvolution;

}  // namespace kernsmith
