// Dense layers with too few output channels to fill a vector.
//
// Several neighbouring pixels become one pixel with all their channels. Its window covers theirs,
// with weights of 0 where a pixel's own does not reach, and its stride is as many times longer.
// That is an ordinary layer, whose output has the same order in memory.
#pragma once

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

EstimateConvolution EstimateSideBySide;
PackConvolution PackSideBySide;

}  // namespace kernsmith
