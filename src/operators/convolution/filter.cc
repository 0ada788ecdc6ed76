#include "src/operators/convolution/filter.h"

#include <algorithm>
#include <cstring>

#include "src/operators/convolution/copy_runs.h"

namespace kernsmith {

FilterView FilterOf(const ConvolutionProblem& problem, size_t channel) {
  const size_t depth = problem.depth();
  if (problem.depthwise) return {channel, problem.output_channels, depth};
  return {channel * depth, 1, depth};
}

void CopyFilters(const ConvolutionProblem& problem, std::byte* target) {
  const auto* weights = static_cast<const std::byte*>(problem.weights);
  if (!problem.depthwise) {
    std::memcpy(target, weights, problem.weight_bytes());
    return;
  }
  const size_t size = problem.weight_bytes() / problem.weight_count(), depth = problem.depth();
  for (size_t channel = 0; channel < problem.output_channels; ++channel) {
    CopyRuns(depth, size, weights + channel * size, problem.output_channels * size,
             target + channel * depth * size, size);
  }
}

SumRange RangeOfInputs(const ConvolutionProblem& problem) {
  // A hybrid layer's zero point may be any code.
  if (problem.arithmetic == Arithmetic::kHybrid) return {-UINT8_MAX, UINT8_MAX};
  const CodeRange codes = FullRange(problem.input.type);
  return {codes.min - problem.input.zero_point, codes.max - problem.input.zero_point};
}

SumRange RangeOfProducts(const ConvolutionProblem& problem, size_t channel) {
  // Sums of this many fit in 16 bits, where vectors hold the most.
  constexpr size_t kChunk = 128;
  const FilterView filter = FilterOf(problem, channel);
  const int8_t* codes = static_cast<const int8_t*>(problem.weights) + filter.first;
  const auto zero_point = static_cast<int16_t>(problem.weight_zero_point);
  int64_t above = 0, total = 0;
  for (size_t start = 0; start < filter.count; start += kChunk) {
    int16_t chunk_above = 0, chunk_total = 0;
    for (size_t i = start, end = std::min(filter.count, start + kChunk); i < end; ++i) {
      const auto weight = static_cast<int16_t>(codes[i * filter.step] - zero_point);
      chunk_above = static_cast<int16_t>(chunk_above + std::max<int16_t>(weight, 0));
      chunk_total = static_cast<int16_t>(chunk_total + weight);
    }
    above += chunk_above;
    total += chunk_total;
  }
  const int64_t below = total - above;
  const SumRange inputs = RangeOfInputs(problem);
  return {above * inputs.min + below * inputs.max, above * inputs.max + below * inputs.min};
}

}  // namespace kernsmith
