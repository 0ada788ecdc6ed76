// Planning a packed convolution for one size of input.
#pragma once

#include "src/operators/base/step.h"
#include "src/operators/convolution/pack.h"

namespace kernsmith {

// The step refers to `weights`.
StepResult PlanConvolution(const ConvolutionWeights& weights, ImageSize input);

// The same step. Even that of a hybrid layer can run bands, if it is given the whole image.
Result<std::unique_ptr<const BandedStep>> PlanBandedConvolution(const ConvolutionWeights& weights,
                                                                ImageSize input);

}  // namespace kernsmith
