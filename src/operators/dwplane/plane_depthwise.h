// Depthwise convolution on the plane kernels.
#pragma once

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// Takes float and int16 layers, unless their taps or their windows lie very far apart.
EstimateConvolution EstimatePlaneDepthwise;
PackConvolution PackPlaneDepthwise;

}  // namespace kernsmith
