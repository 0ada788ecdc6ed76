// Running planned layers in tests.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "src/base/quantization.h"
#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/layer/planned_layer.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {

inline constexpr TensorFormat kFloats = {};

// Caps the CPU at any of its ISAs.
inline KernelChoice AnyChoice(Random& random) {
  const std::vector<Isa> isas = TestIsas();
  return {.cpu = TestCpu().CappedAt(isas[random.Int<size_t>(0, isas.size() - 1)])};
}

inline DataType AnyCodeType(Random& random) {
  return random.Pick({DataType::kInt8, DataType::kUint8});
}

inline TensorFormat AnyCodeFormat(Random& random, float scale) {
  const DataType type = AnyCodeType(random);
  return {type, scale, random.Int(FullRange(type).min, FullRange(type).max)};
}

// The last share runs first, so that one which writes past its end is caught.
inline void RunInShares(const PlannedLayer& layer, const void* input, void* output, size_t count) {
  for (size_t share = count; share-- > 0;) layer.RunShare(input, output, {share, count});
}

// The layer's output, or nothing after a test failure if it could not be planned.
template <class Output, class Input>
std::vector<Output> RunLayer(const LayerResult& layer, const std::vector<Input>& values) {
  EXPECT_TRUE(IsOk(layer));
  if (!layer.ok()) return {};
  std::vector<std::vector<Output>> results;
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<Input> input(values, guard);
    const GuardedBuffer<Output> output(SaturatingProduct((*layer)->output_shape()), guard);
    RunInShares(**layer, input.data(), output.data(), guard == Guard::kBefore ? 1 : 3);
    results.push_back(output.ToVector());
  }
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(results.front())),
                                 std::as_bytes(std::span(results.back()))))
      << "the result depends on how the work is shared";
  return results.front();
}

// The same for 8-bit tensors. Codes are given and returned as values of `declared`, and stored as
// `input` and `output`.
inline std::vector<int32_t> RunOnCodes(const LayerResult& layer, const std::vector<int32_t>& codes,
                                       DataType declared, DataType input, DataType output) {
  std::vector<uint8_t> bytes(codes.size());
  for (size_t i = 0; i < codes.size(); ++i) {
    bytes[i] = static_cast<uint8_t>(codes[i] + (input == declared ? 0 : 128));
  }
  bytes = RunLayer<uint8_t>(layer, bytes);
  std::vector<int32_t> result(bytes.size());
  for (size_t i = 0; i < bytes.size(); ++i) {
    result[i] = static_cast<uint8_t>(bytes[i] - FullRange(output).min) + FullRange(declared).min;
  }
  return result;
}

inline std::vector<int32_t> AnyCodes(Random& random, const Shape& shape, DataType type) {
  return random.Ints(SaturatingProduct(shape), FullRange(type).min, FullRange(type).max);
}

}  // namespace kernsmith::testing
