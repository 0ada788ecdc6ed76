// The algorithms that make one matrix product of a layer.
#pragma once

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// For PackGemmConvolution.
EstimateConvolution EstimateGemmConvolution;

// For PackLowbitConvolution.
EstimateConvolution EstimateLowbitConvolution;

// A depthwise layer with one input channel is also a dense one.
EstimateConvolution EstimateDepthwiseAsDense;
PackConvolution PackDepthwiseAsDense;

}  // namespace kernsmith
