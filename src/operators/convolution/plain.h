// Any convolution, by plain loops over its own weights, with integer sums in 64 bits.
//
// It is slow but for long inner products. It serves the layers whose sums do not fit int32, and
// those with so few output channels that a product's panels would be mostly padding.
#pragma once

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

EstimateConvolution EstimatePlainConvolution;
PackConvolution PackPlainConvolution;

}  // namespace kernsmith
