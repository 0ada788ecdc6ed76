#include "src/operators/reduce/reduction.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "src/operators/reduce/arg_max.h"
#include "src/operators/reduce/cumulative_sum.h"
#include "src/operators/reduce/segments.h"
#include "test/harness/reduce/floats.h"
#include "test/operators/base/run_step.h"
#include "test/reference/pooling/pooling.h"

namespace kernsmith::testing {
namespace {

using enum Reduction;
using Axes = std::vector<size_t>;

struct Problem {
  explicit Problem(Random& random) : shape(random.Int<size_t>(1, 5)) {
    for (size_t& size : shape) size = random.Int<size_t>(1, 4);
    shape[random.Int<size_t>(0, shape.size() - 1)] = random.Pick<size_t>({2, 19, 40, 300});
    axes = random.Ints<size_t>(random.Int<size_t>(0, 3), 0, shape.size() - 1);
    groups = reference::ReducedGroups(shape, axes);
  }

  Shape shape;
  Axes axes;
  reference::Groups groups;
};

template <class T>
double Reduce(Reduction reduction, const std::vector<T>& values, const std::vector<size_t>& group) {
  std::vector<double> x;
  x.reserve(group.size());
  for (const size_t i : group) x.push_back(static_cast<double>(values[i]));
  if (reduction == kMax) return std::ranges::max(x);
  if (reduction == kMin) return std::ranges::min(x);
  if (reduction == kProduct) return std::accumulate(x.begin(), x.end(), 1.0, std::multiplies());
  const double sum = std::accumulate(x.begin(), x.end(), 0.0);
  return reduction == kMean ? sum / static_cast<double>(x.size()) : sum;
}

TEST(Reduction, FloatsOverAnyAxes) {
  Random random;
  for (int trial = 0; trial < 200; ++trial) {
    const Problem problem(random);
    const Reduction reduction = random.Pick({kSum, kMean, kProduct, kMax, kMin});
    const auto values = random.Floats(SaturatingProduct(problem.shape), 0.98f, 1.02f);
    const auto step =
        PlanReduction(reduction, problem.shape, problem.axes, kFloats, kFloats, AnyChoice(random));
    const auto results = RunStep<float>(step, values, problem.groups.size());
    for (size_t i = 0; i < results.size(); ++i) {
      const double expected = Reduce(reduction, values, problem.groups[i]);
      ASSERT_TRUE(IsNear(results[i], expected, expected * (reduction == kProduct ? 1e-4 : 1e-6)))
          << "trial " << trial;
    }
  }
}

TEST(Reduction, CodesAreWithinOneOfTheRealResult) {
  Random random;
  for (int trial = 0; trial < 300; ++trial) {
    const Problem problem(random);
    const Reduction reduction = random.Pick({kSum, kMean, kProduct, kMax, kMin});
    const TensorFormat input = AnyCodeFormat(random, random.Float(0.01f, 0.04f));
    TensorFormat output = AnyCodeFormat(random, random.Float(0.01f, reduction == kSum ? 2 : 0.04f));
    if (trial % 4 == 0) output = input;
    const auto codes = AnyCodes(random, problem.shape, input.type);
    std::vector<double> reals(codes.begin(), codes.end());
    for (double& real : reals) real = (real - input.zero_point) * input.scale;

    const auto step =
        PlanReduction(reduction, problem.shape, problem.axes, input, output, AnyChoice(random));
    const auto results =
        RunOnCodes(step, codes, input.type, input.type, output.type, problem.groups.size());
    const TensorFormat read_as = Recode(output, input.type);
    for (size_t i = 0; i < results.size(); ++i) {
      const double real = Reduce(reduction, reals, problem.groups[i]);
      if (std::isnan(real)) continue;  // The product overflowed before it met a 0.
      const double code = std::clamp<double>(real / output.scale + read_as.zero_point,
                                             FullRange(input.type).min, FullRange(input.type).max);
      ASSERT_NEAR(results[i], code, 0.76) << "trial " << trial;
    }
  }
}

TEST(Reduction, MeanOfCodesIsTflitesAtAnyScale) {
  Random random;
  for (int trial = 0; trial < 200; ++trial) {
    SCOPED_TRACE(trial);
    Shape shape = random.Ints<size_t>(random.Int<size_t>(1, 6), 1, 3);
    shape[random.Int<size_t>(0, shape.size() - 1)] = random.Pick<size_t>({2, 19, 70});
    const auto axes = random.Ints<size_t>(random.Int<size_t>(0, 4), 0, shape.size() - 1);
    const reference::Groups groups = reference::ReducedGroups(shape, axes);
    const auto count = static_cast<int64_t>(groups[0].size());
    const KernelChoice choice = AnyChoice(random);

    const TensorFormat input = AnyCodeFormat(random, random.Pick({0.0f, 0.25f, 0.37f, 0.37f}));
    const TensorFormat output = AnyCodeFormat(
        random, random.Pick({0.25f, 0.37f, random.Float(0.01f, 2), 1e-7f, 1e-30f, 1e9f, 1e30f}));
    const std::vector<int32_t> codes = AnyCodes(random, shape, DataType::kUint8);
    std::vector<int64_t> expected;
    for (const auto& group : groups) {
      const int64_t sum = static_cast<int64_t>(Reduce(kSum, codes, group)) -
                          count * Recode(input, DataType::kUint8).zero_point;
      const int64_t mean = reference::QuantizedMean(sum, count, double{input.scale} / output.scale);
      expected.push_back(
          std::clamp<int64_t>(mean + Recode(output, DataType::kUint8).zero_point, 0, 255));
    }
    const StepResult step = PlanReduction(kMean, shape, axes, input, output, choice);
    ASSERT_TRUE(SameElements(
        RunOnCodes(step, codes, DataType::kUint8, input.type, output.type, groups.size()),
        expected));
  }
}

TEST(Reduction, PlainIntegers) {
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    const Problem problem(random);
    const Reduction reduction = random.Pick({kSum, kMean, kMax, kMin});
    const auto values = random.Ints<int32_t>(SaturatingProduct(problem.shape), -9999, 9999);
    const TensorFormat format{DataType::kInt32};
    std::vector<int32_t> expected;
    for (const auto& group : problem.groups) {
      expected.push_back(static_cast<int32_t>(Reduce(reduction, values, group)));
    }
    const auto step =
        PlanReduction(reduction, problem.shape, problem.axes, format, format, AnyChoice(random));
    ASSERT_TRUE(SameElements(RunStep<int32_t>(step, values, expected.size()), expected)) << trial;
  }
}

TEST(Reduction, OfNothingIsTheIdentity) {
  const auto of_nothing = [&]<class T>(Reduction reduction, DataType type, T /*element*/) {
    const auto step = PlanReduction(reduction, {2, 0, 3}, Axes{1}, {type}, {type}, {});
    return RunStep<T>(step, std::vector<T>(), 6).at(5);
  };
  EXPECT_EQ(of_nothing(kSum, DataType::kFloat32, 0.0f), 0);
  EXPECT_EQ(of_nothing(kMax, DataType::kFloat32, 0.0f), -INFINITY);
  EXPECT_TRUE(std::isnan(of_nothing(kMean, DataType::kFloat32, 0.0f)));
  EXPECT_EQ(of_nothing(kProduct, DataType::kInt32, int32_t{}), 1);
  EXPECT_EQ(of_nothing(kMin, DataType::kBool, uint8_t{}), 1);
  EXPECT_EQ(of_nothing(kMax, DataType::kBool, uint8_t{}), 0);
  const auto no_outputs = PlanReduction(kSum, {0, 4, 3}, Axes{1}, kFloats, kFloats, {});
  EXPECT_TRUE(RunStep<float>(no_outputs, std::vector<float>(), 0).empty());
}

TEST(Reduction, MeanOfCodesPassesThirtyTwoBits) {
  constexpr size_t kCount = 17'000'000;
  const TensorFormat format{DataType::kUint8, 1, 0};
  const auto step = PlanReduction(kMean, {kCount}, Axes{0}, format, format, {.cpu = TestCpu()});
  EXPECT_EQ(RunStep<uint8_t>(step, std::vector<uint8_t>(kCount, 254), 1).at(0), 254);
}

TEST(Reduction, RefusesWhatItCannotTake) {
  EXPECT_TRUE(FailsWith(CheckReduction(kSum, {DataType::kBool}, {DataType::kBool}), "bool"));
  EXPECT_TRUE(FailsWith(CheckReduction(kSum, kFloats, {DataType::kInt32}), "int32"));
  EXPECT_TRUE(FailsWith(ReducedShape({2, 3}, Axes{2}, false), "axis 2"));
  EXPECT_TRUE(FailsWith(ArgExtremeShape({2, 0}, 1), "no elements"));
}

template <class T>
void CheckArgExtreme(DataType type, int lowest, int highest) {
  Random random;
  for (int trial = 0; trial < 50; ++trial) {
    const Shape shape = Problem(random).shape;
    const size_t axis = random.Int<size_t>(0, shape.size() - 1);
    const auto numbers = random.Ints(SaturatingProduct(shape), lowest, highest);
    const bool largest = trial % 2 == 0;
    std::vector<int64_t> expected;
    for (const auto& group : reference::ReducedGroups(shape, {axis})) {
      const auto key = [&](size_t i) { return largest ? numbers[i] : -numbers[i]; };
      expected.push_back(std::ranges::max_element(group, {}, key) - group.begin());
    }
    const auto step = PlanArgExtreme(largest ? Extreme::kLargest : Extreme::kSmallest, shape, axis,
                                     type, DataType::kInt64, AnyChoice(random));
    const std::vector<T> values(numbers.begin(), numbers.end());
    ASSERT_TRUE(SameElements(RunStep<int64_t>(step, values, expected.size()), expected)) << trial;
  }
}

TEST(ArgExtreme, TakesTheFirstOfEquals) {
  CheckArgExtreme<float>(DataType::kFloat32, -9, 9);
  CheckArgExtreme<int8_t>(DataType::kInt8, -128, 127);
  CheckArgExtreme<uint8_t>(DataType::kUint8, 0, 255);
  CheckArgExtreme<int32_t>(DataType::kInt32, -9, 9);
}

TEST(ArgExtreme, PassesOverNanExceptWhereTfliteDoesNot) {
  const std::vector<float> values = {NAN, 1, 3, 2, 1, NAN, 0, 4, NAN, NAN, NAN, NAN};
  const auto indices = [&](Requantization mode) {
    const auto step = PlanArgExtreme(Extreme::kLargest, {3, 4}, 1, DataType::kFloat32,
                                     DataType::kInt32, {TestCpu(), mode});
    return RunStep<int32_t>(step, values, 3);
  };
  EXPECT_EQ(indices(Requantization::kFp32), (std::vector<int32_t>{2, 3, 0}));
  EXPECT_EQ(indices(Requantization::kTflite), (std::vector<int32_t>{0, 3, 0}));
}

TEST(CumulativeSum, InEachDirection) {
  const auto sums = [](bool exclusive, bool reverse) {
    const auto step = PlanCumulativeSum({1, 3, 2}, DataType::kInt32, exclusive, reverse);
    return RunStep<int32_t>(step, std::vector<int32_t>{1, 10, 2, 20, -4, 40});
  };
  EXPECT_EQ(sums(false, false), (std::vector<int32_t>{1, 10, 3, 30, -1, 70}));
  EXPECT_EQ(sums(true, false), (std::vector<int32_t>{0, 0, 1, 10, 3, 30}));
  EXPECT_EQ(sums(true, true), (std::vector<int32_t>{-2, 60, -4, 40, 0, 0}));
}

TEST(SegmentReduction, LeavesOutNegativeSegmentsAndRefusesLargeOnes) {
  const auto step = PlanSegmentReduction(kSum, {4, 1, 3}, DataType::kFloat32);
  const std::vector<float> values = {1, 2, 4, 8};
  std::vector<int32_t> segments = {2, -1, 0, 2};
  const GuardedBuffer<float> output(3, Guard::kAfter);
  ASSERT_TRUE(IsOk(RunOnWorkers(**step, {values.data(), segments.data()}, {output.data()}, 2)));
  EXPECT_EQ(output.ToVector(), (std::vector<float>{4, 0, 9}));
  segments[1] = 3;
  EXPECT_TRUE(FailsWith(RunOnWorkers(**step, {values.data(), segments.data()}, {output.data()}, 2),
                        "segment 3"));
}

}  // namespace
}  // namespace kernsmith::testing
