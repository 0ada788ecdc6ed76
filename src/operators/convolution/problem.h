// From a caller's parameters to the validated problem that algorithms take.
#pragma once

#include <cstdint>
#include <vector>

#include "kernsmith/convolution.h"
#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// A problem, and whatever had to be converted or filled in for it. Moving it keeps it valid.
struct OwnedProblem {
  ConvolutionProblem problem;
  std::vector<int8_t> codes;
  std::vector<float> floats;
  std::vector<float> float_bias;
  std::vector<int32_t> bias;
  std::vector<int64_t> wide_bias;
  std::vector<ChannelScale> scales;
  std::vector<float> weight_scales;
};

// Reads no weights.
Status CheckConvolution(const ConvolutionParams& params);

DataType BiasType(const ConvolutionParams& params);

// What may be kept after packing.
ConvolutionParams WithoutArrays(ConvolutionParams params);

Result<OwnedProblem> MakeProblem(const ConvolutionParams& params, Requantization mode);

// For weights that come later, and need no converting. The bias is zeros.
Result<OwnedProblem> MakeProblemWithoutWeights(ConvolutionParams params);

}  // namespace kernsmith
