// Dense 3x3 layers of stride 1 by Winograd's algorithm. See docs/families/winograd.md.
#pragma once

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// F(2,3) and F(4,3). They decline integer layers that they could not compute exactly.
EstimateConvolution EstimateWinograd2x2;
PackConvolution PackWinograd2x2;
EstimateConvolution EstimateWinograd4x4;
PackConvolution PackWinograd4x4;

}  // namespace kernsmith
