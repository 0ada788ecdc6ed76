#include "src/operators/recurrent/svdf.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "test/operators/base/run_step.h"

namespace kernsmith::testing {
namespace {

constexpr size_t kBatch = 3, kInputs = 9, kUnits = 5, kRank = 2, kMemory = 6,
                 kFilters = kUnits * kRank;

// Small whole numbers with scales of 1, on which every type and mode is exact.
template <class T, class State, class Bias>
void CheckAgainstTheDefinition(DataType type, DataType state_type, DataType bias_type,
                               Requantization mode) {
  Random random;
  const auto draw = [&]<class Element>(Element, size_t count) {
    const std::vector<int> values = random.Ints(count, -2, 2);
    return std::vector<Element>(values.begin(), values.end());
  };
  const std::vector features = draw(T{}, kFilters * kInputs);
  const std::vector times = draw(State{}, kFilters * kMemory);
  const std::vector bias = draw(Bias{}, kUnits);
  KernelChoice choice = AnyChoice(random);
  choice.requantization = mode;
  const auto layer = Svdf::Pack({.input_size = kInputs,
                                 .units = kUnits,
                                 .rank = kRank,
                                 .memory = kMemory,
                                 .feature_weights = {features.data(), type},
                                 .time_weights = {times.data(), state_type},
                                 .bias = {bias.data(), bias_type},
                                 .input = {type, 1},
                                 .output = {type, 1},
                                 .state = {state_type, 1},
                                 .expected_batch = 2},
                                choice);
  ASSERT_TRUE(IsOk(layer));
  const StepResult step = PlanSvdf(*layer, kBatch, 1);

  const GuardedBuffer<State> state(std::vector<State>(kBatch * kFilters * kMemory), Guard::kAfter);
  std::vector<std::vector<T>> inputs;
  for (size_t run = 0; run < 2 * kMemory; ++run) {
    inputs.push_back(draw(T{}, kBatch * kInputs));
    const GuardedBuffer<T> input(inputs.back(), kBothGuards[run % 2]);
    const GuardedBuffer<T> output(kBatch * kUnits, kBothGuards[run % 2]);
    ASSERT_TRUE(
        IsOk(RunOnWorkers(**step, {input.data(), state.data()}, {output.data()}, 1 + run % 2)));
    for (size_t i = 0; i < output.size(); ++i) {
      const size_t item = i / kUnits, unit = i % kUnits;
      double expected = bias[unit];
      for (size_t filter = unit * kRank; filter < (unit + 1) * kRank; ++filter) {
        for (size_t age = 0; age < kMemory && age <= run; ++age) {
          for (size_t k = 0; k < kInputs; ++k) {
            expected += times[(filter + 1) * kMemory - 1 - age] * features[filter * kInputs + k] *
                        inputs[run - age][item * kInputs + k];
          }
        }
      }
      ASSERT_EQ(output[i], type == DataType::kInt8 ? std::clamp(expected, -128.0, 127.0) : expected)
          << "run " << run;
    }
  }
}

TEST(SvdfTest, FiltersFloatsOverTime) {
  using enum DataType;
  CheckAgainstTheDefinition<float, float, float>(kFloat32, kFloat32, kFloat32,
                                                 Requantization::kFp32);
}

TEST(SvdfTest, FiltersCodesOverTime) {
  using enum DataType;
  for (const Requantization mode : {Requantization::kFp32, Requantization::kTflite}) {
    CheckAgainstTheDefinition<int8_t, int16_t, int32_t>(kInt8, kInt16, kInt32, mode);
  }
}

}  // namespace
}  // namespace kernsmith::testing
