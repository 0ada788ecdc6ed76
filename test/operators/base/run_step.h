// Running steps in tests.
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
#include "src/operators/base/step.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/operators/base/backward_executor.h"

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

// However small the work is, it is shared. The last piece runs first, so that one which writes past
// its end is caught.
inline Status RunOnWorkers(const Step& step, const std::vector<const void*>& inputs,
                           const std::vector<void*>& outputs, size_t workers) {
  BackwardExecutor executor(workers);
  Scheduler scheduler(&executor, /*least_cost_per_worker=*/1e-9);
  if (Status reserved = scheduler.Reserve(step.scratch_bytes()); !reserved.ok()) return reserved;
  return step.Run({inputs.data(), outputs.data(), scheduler});
}

// The step's `count` outputs, by default one for each input; or nothing, after a test failure.
template <class Output, class Input>
std::vector<Output> RunStep(const StepResult& step, const std::vector<Input>& values,
                            size_t count = SIZE_MAX) {
  EXPECT_TRUE(IsOk(step));
  if (!step.ok()) return {};
  std::vector<std::vector<Output>> results;
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<Input> input(values, guard);
    const GuardedBuffer<Output> output(count == SIZE_MAX ? values.size() : count, guard);
    EXPECT_TRUE(IsOk(
        RunOnWorkers(**step, {input.data()}, {output.data()}, guard == Guard::kBefore ? 1 : 3)));
    results.push_back(output.ToVector());
  }
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(results.front())),
                                 std::as_bytes(std::span(results.back()))))
      << "the result depends on how the work is shared";
  return results.front();
}

// The same for 8-bit tensors. Codes are given and returned as values of `declared`, and stored as
// `input` and `output`.
inline std::vector<int32_t> RunOnCodes(const StepResult& step, const std::vector<int32_t>& codes,
                                       DataType declared, DataType input, DataType output,
                                       size_t count = SIZE_MAX) {
  std::vector<uint8_t> bytes(codes.size());
  for (size_t i = 0; i < codes.size(); ++i) {
    bytes[i] = static_cast<uint8_t>(codes[i] + (input == declared ? 0 : 128));
  }
  bytes = RunStep<uint8_t>(step, bytes, count);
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
