// Depthwise convolution on the row kernels.
#pragma once

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// Takes 3x3 and 5x5 windows with equal strides of 1 or 2 and no dilation, in 8 bits or float.
EstimateConvolution EstimateRowDepthwise;
PackConvolution PackRowDepthwise;

}  // namespace kernsmith
