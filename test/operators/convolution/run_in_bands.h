// Running a convolution's step in all the ways that the runtime may.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "src/base/sizes.h"
#include "test/operators/base/run_step.h"
#include "test/operators/convolution/test_layer.h"

namespace kernsmith::testing {

// Each band has only the input rows that the step asks for, between unmapped pages.
inline std::vector<uint8_t> RunInBands(const BandedStep& step, const std::vector<uint8_t>& input,
                                       Random& random) {
  const BandedStep::Rows rows = step.rows();
  const GuardedBuffer<uint8_t> scratch(RoundUp(step.scratch_bytes(), kCacheLineBytes),
                                       Guard::kAfter);
  std::vector<uint8_t> result;
  for (size_t image = 0; image < rows.images; ++image) {
    for (ItemRange band; band.end < rows.output;) {
      band = {band.end, std::min(band.end + random.Pick<size_t>({1, 2, 3, 9}), rows.output)};
      const ItemRange needed = step.InputRows(band);
      EXPECT_LE(needed.size(), step.MostInputRows(band.size()));
      const uint8_t* first = input.data() + (image * rows.input + needed.begin) * rows.input_bytes;
      const Guard guard = random.Pick({Guard::kBefore, Guard::kAfter});
      const GuardedBuffer<uint8_t> given({first, first + needed.size() * rows.input_bytes}, guard);
      const GuardedBuffer<uint8_t> output(band.size() * rows.output_bytes, guard);
      step.RunBand(given.data(), needed.begin, output.data(), band,
                   reinterpret_cast<std::byte*>(scratch.data()));
      result.insert(result.end(), output.begin(), output.end());
    }
  }
  return result;
}

// The step's `count` outputs for the layer's input. Threads and bands must change no byte.
inline std::vector<double> RunEveryWay(const Step& step, const TestLayer& layer, size_t count,
                                       Random& random) {
  const std::vector<uint8_t> input = Encode(layer.input, layer.input_format.type);
  std::vector<std::vector<uint8_t>> results;
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<uint8_t> given(input, guard),
        output(count * ElementSize(layer.output_format.type), guard);
    EXPECT_TRUE(IsOk(RunOnWorkers(step, {given.data()}, {output.data()},
                                  results.empty() ? 1 : random.Int<size_t>(2, 5))));
    results.push_back(output.ToVector());
  }
  EXPECT_TRUE(SameElements(results[1], results[0])) << "on several threads";
  if (const BandedStep* banded = step.AsBanded()) {
    EXPECT_TRUE(SameElements(RunInBands(*banded, input, random), results[0])) << "in bands";
  }
  return Decode(results[0], layer.output_format.type);
}

}  // namespace kernsmith::testing
