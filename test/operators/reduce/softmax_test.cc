#include "src/operators/reduce/softmax.h"

#include <algorithm>
#include <cmath>

#include "src/operators/reduce/norm.h"
#include "test/harness/reduce/floats.h"
#include "test/operators/base/run_step.h"
#include "test/reference/reduce/reduce.h"

namespace kernsmith::testing {
namespace {

template <class T>
std::vector<T> Row(const std::vector<T>& values, size_t row, size_t columns) {
  return {values.data() + row * columns, values.data() + (row + 1) * columns};
}

TEST(Softmax, Floats) {
  Random random;
  for (const size_t columns : {1, 19, 1001}) {
    const auto values = random.Floats(20 * columns, -5, 5);
    const auto step = PlanSoftmax({4, 5, columns}, 0.5f, kFloats, kFloats, AnyChoice(random));
    const auto results = RunStep<float>(step, values);
    for (size_t i = 0; i < results.size(); i += 7) {
      const double expected =
          reference::Softmax(Row(values, i / columns, columns), 0.5)[i % columns];
      ASSERT_TRUE(IsNear(results[i], expected, 2e-6 * expected));
    }
  }
}

TEST(Softmax, CodesAreExactHoweverTheyAreStored) {
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    const auto size = random.Pick<size_t>({1, 2, 10, 256, 257, 1001});
    const float beta = random.Pick({1.0f, 1.0f, 0.0f, 0.4f});
    const TensorFormat input = AnyCodeFormat(
        random,
        random.Pick({1e-30f, 1e-8f, 0.004f, random.Float(0.01f, 0.5f), 0.0625f, 20.0f, 1e30f}));
    const TensorFormat output = SoftmaxOutputFormat(AnyCodeType(random));
    std::vector<int32_t> codes;
    std::vector<int32_t> expected;
    for (int row = 0; row < 2; ++row) {
      const std::vector<int32_t> logits = random.Ints(size, 0, random.Pick({0, 40, 200, 255}));
      const auto shares = reference::QuantizedSoftmax(logits, double{beta} * input.scale);
      codes.insert(codes.end(), logits.begin(), logits.end());
      expected.insert(expected.end(), shares.begin(), shares.end());
    }
    const StepResult step = PlanSoftmax({2, size}, beta, input, output, AnyChoice(random));
    ASSERT_TRUE(
        SameElements(RunOnCodes(step, codes, DataType::kUint8, input.type, output.type), expected))
        << trial;
  }
}

// TensorFlow Lite aborts from 512 equal logits on, and a 32-bit sum wraps at 8192.
TEST(Softmax, LongRowsOfEqualLogits) {
  for (const auto& [size, share] : {std::pair{256, 1}, {500, 1}, {600, 0}, {8193, 0}}) {
    const StepResult step = PlanSoftmax({static_cast<size_t>(size)}, 1, {DataType::kUint8, 0.1f, 0},
                                        SoftmaxOutputFormat(DataType::kUint8), {.cpu = TestCpu()});
    EXPECT_TRUE(SameElements(RunStep<uint8_t>(step, std::vector<uint8_t>(size, 9)),
                             std::vector<int>(size, share)));
  }
}

// One code stands far above the others, whose exponentials the reference's sum then loses.
TEST(Softmax, CodesKeepTheReferencesBytesWhereverThoseAreWithinOneCode) {
  Random random;
  int corrected = 0;
  for (const size_t columns : {1, 19, 300, 1024, 1025, 40000}) {
    for (const float scale : {0.001f, 0.06f, 0.5f}) {
      const TensorFormat input = AnyCodeFormat(random, scale);
      const int32_t lowest = FullRange(input.type).min;
      std::vector<int32_t> codes = random.Ints(columns, lowest, lowest + 25);
      codes[random.Int<size_t>(0, columns - 1)] = lowest + 255;
      const auto fixed = reference::QuantizedSoftmax(codes, scale);
      const auto real = reference::Softmax({codes.begin(), codes.end()}, scale);
      for (const Requantization mode : {Requantization::kTflite, Requantization::kFp32}) {
        const TensorFormat output = SoftmaxOutputFormat(AnyCodeType(random));
        const auto step = PlanSoftmax({columns}, 1, input, output, {AnyChoice(random).cpu, mode});
        const auto results = RunOnCodes(step, codes, input.type, input.type, output.type);
        for (size_t i = 0; i < results.size(); ++i) {
          const double exact = std::min(256 * real[i], 255.0);
          if (mode == Requantization::kTflite || std::fabs(fixed[i] - exact) <= 1) {
            ASSERT_EQ(results[i] - lowest, fixed[i]) << columns << " at scale " << scale;
          } else {
            ASSERT_NEAR(results[i] - lowest, exact, 0.51) << columns << " at scale " << scale;
            ++corrected;
          }
        }
      }
    }
  }
  EXPECT_GT(corrected, 0);
}

TEST(Softmax, HonoursARoughOutputScale) {
  const auto step =
      PlanSoftmax({2}, 1, {DataType::kUint8, 1, 0}, {DataType::kUint8, 1 / 253.6f, 0}, {});
  EXPECT_EQ(RunStep<uint8_t>(step, std::vector<uint8_t>{200, 0}), (std::vector<uint8_t>{254, 0}));
}

TEST(Softmax, Int16AndLogarithmsAreRoundedOnce) {
  Random random;
  const TensorFormat input{DataType::kInt16, 3e-4f, 0};
  const TensorFormat logarithms{DataType::kInt16, 1e-3f, 0};
  const auto codes = random.Ints<int16_t>(500, INT16_MIN, INT16_MAX);
  const std::vector<float> logits(codes.begin(), codes.end());
  const auto shares =
      RunStep<int16_t>(PlanSoftmax({500}, 1, input, SoftmaxOutputFormat(input.type), {}), codes);
  const auto logs = RunStep<int16_t>(PlanLogSoftmax({500}, input, logarithms, {}), codes);
  const auto expected = reference::Softmax(logits, input.scale);
  for (size_t i = 0; i < codes.size(); ++i) {
    ASSERT_NEAR(shares.at(i), expected[i] * 32768, 0.501);
    ASSERT_NEAR(logs.at(i), std::log(expected[i]) / logarithms.scale, 0.501);
  }
}

TEST(Softmax, RefusesWhatItCannotTake) {
  const TensorFormat codes{DataType::kInt8, 0.1f, 0};
  EXPECT_TRUE(FailsWith(CheckSoftmax(-1, kFloats, kFloats), "beta"));
  EXPECT_TRUE(FailsWith(CheckSoftmax(1, codes, codes), "1/256"));
  EXPECT_TRUE(FailsWith(PlanSoftmax({}, 1, kFloats, kFloats, {}), "scalar"));
}

TEST(Norm, AlongAnyAxisWithAScaleAndAShift) {
  Random random;
  for (const AxisView view : {AxisView{11, 37, 1}, AxisView{2, 9, 70}}) {
    const size_t channels = view.inner == 1 ? view.size : view.inner;
    const auto values = random.Floats(view.outer * view.size * view.inner, -3, 5);
    const auto scale = random.Floats(channels, -2, 2), shift = random.Floats(channels, -2, 2);
    const NormParams params{true, static_cast<float>(view.size), 1e-3f, 0};
    const GuardedBuffer<float> output(values.size(), Guard::kAfter);
    const auto step = PlanNorm(view, params, true, true, AnyChoice(random));
    ASSERT_TRUE(IsOk(
        RunOnWorkers(**step, {values.data(), scale.data(), shift.data()}, {output.data()}, 4)));
    for (size_t i = 0; i < values.size(); ++i) {
      const size_t index = i / view.inner % view.size;
      std::vector<float> peers(view.size);
      for (size_t j = 0; j < view.size; ++j)
        peers[j] = values[i - index * view.inner + j * view.inner];
      const double normal = reference::Normalize(peers, true, params.divisor, 1e-3, 0)[index];
      ASSERT_TRUE(IsNear(output[i], normal * scale[i % channels] + shift[i % channels], 1e-5));
    }
  }
}

}  // namespace
}  // namespace kernsmith::testing
