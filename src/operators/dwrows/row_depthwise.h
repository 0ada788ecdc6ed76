// Depthwise convolution on the row kernels.
#pragma once

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// Takes 3x3 and 5x5 windows with equal strides of 1 or 2, no dilation and one output channel for
// each input channel, in 8 bits or float. Declines the rest, and CPUs whose vector unit only the
// unipass kernels can use.
PackConvolution PackRowDepthwise;

}  // namespace kernsmith
