// One output channel's weights, and how large its integer sums can become.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// Where one output channel's weights lie among all of them.
struct FilterView {
  size_t first;
  size_t step;
  size_t count;
};

FilterView FilterOf(const ConvolutionProblem& problem, size_t channel);

// Copies the weights in the dense order, one output channel's after another's.
void CopyFilters(const ConvolutionProblem& problem, std::byte* target);

struct SumRange {
  int64_t min;
  int64_t max;
};

// The numbers that input codes can stand for, in steps of the input's scale.
SumRange RangeOfInputs(const ConvolutionProblem& problem);

// The least and the greatest that one channel's products can add up to, on any input, without the
// bias. Every partial sum lies between them too. The weights must be integers.
SumRange RangeOfProducts(const ConvolutionProblem& problem, size_t channel);

}  // namespace kernsmith
