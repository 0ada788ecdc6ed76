// The convolution algorithms, and the choice among them.
#pragma once

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// Packs for the algorithm that would run the forced kernel, and otherwise for the cheapest whose
// packed weights stay in proportion to the layer's own.
PackedResult PackBestAlgorithm(const ConvolutionProblem& problem,
                               const ConvolutionGeometry& expected, const KernelChoice& choice);

}  // namespace kernsmith
