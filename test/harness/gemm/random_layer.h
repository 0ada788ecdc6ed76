// A dense layer with random data, and what the reference makes of it.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/types.h"
#include "src/base/random.h"
#include "src/operators/convolution/algorithm.h"
#include "test/reference/convolution/convolution.h"

namespace kernsmith::testing {

class RandomLayer {
 public:
  // `input_type` matters only to kQuantized.
  RandomLayer(Random& random, const reference::ConvolutionShape& shape, Arithmetic arithmetic,
              DataType input_type, Requantization mode, bool whole_numbers);
  RandomLayer(const RandomLayer&) = delete;
  RandomLayer& operator=(const RandomLayer&) = delete;

  const ConvolutionProblem& problem() const { return problem_; }
  size_t output_bytes() const { return ElementSize(problem_.output.type); }

  // The input as elements of `type`.
  std::vector<uint8_t> InputBytes(DataType type) const;

  // Compares an output whose pixels are `stride` elements apart.
  ::testing::AssertionResult Matches(const uint8_t* output, size_t stride) const;

 private:
  void MakeQuantized(Random& random, DataType input_type, Requantization mode);
  void MakeInt16(Random& random, Requantization mode);
  void MakeFloat(Random& random, bool whole_numbers);

  reference::ConvolutionShape shape_;
  ConvolutionProblem problem_;
  std::vector<float> input_;
  std::vector<int8_t> weight_codes_;
  std::vector<float> weights_;
  std::vector<int32_t> bias_codes_;
  std::vector<int64_t> wide_bias_;
  std::vector<float> bias_;
  std::vector<ChannelScale> scales_;
  std::vector<reference::BoundedValue> expected_;
};

}  // namespace kernsmith::testing
