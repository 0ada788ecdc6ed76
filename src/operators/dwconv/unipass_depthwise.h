// Depthwise convolution on unipass kernels. It takes any window, stride, dilation, padding, depth
// multiplier and weight zero point, and declines only layers that are not depthwise.
#pragma once

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

EstimateConvolution EstimateUnipassDepthwise;
PackConvolution PackUnipassDepthwise;

}  // namespace kernsmith
