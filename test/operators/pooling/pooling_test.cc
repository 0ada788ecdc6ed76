#include "test/reference/pooling/pooling.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kernsmith/layers.h"
#include "src/operators/pooling/pool.h"
#include "src/operators/pooling/unpool.h"
#include "src/operators/reduce/reduction.h"
#include "test/operators/base/run_step.h"

namespace kernsmith::testing {
namespace {

constexpr DataType kInt8 = DataType::kInt8;
constexpr DataType kUint8 = DataType::kUint8;

struct PoolCase {
  explicit PoolCase(Random& random) {
    shape = {random.Int<size_t>(1, 2), random.Int<size_t>(1, 9), random.Int<size_t>(1, 9),
             random.Pick<size_t>({1, 3, 16, 67})};
    params.padding = random.Pick({Padding::kSame, Padding::kValid});
    const size_t overhang = params.padding == Padding::kSame ? 4 : 0;
    params.window_height = random.Int<size_t>(1, shape[1] + overhang);
    params.window_width = random.Int<size_t>(1, shape[2] + overhang);
    params.stride_height = random.Int<size_t>(1, 4);
    params.stride_width = random.Int<size_t>(1, 4);
    params.activation = random.Pick({Activation::kNone, Activation::kRelu, Activation::kRelu6});
  }

  Shape shape;
  PoolParams params;
};

template <class T>
double Sum(const std::vector<T>& values, const std::vector<size_t>& group) {
  double sum = 0;
  for (const size_t index : group) sum += values[index];
  return sum;
}

template <class T>
T Largest(const std::vector<T>& values, const std::vector<size_t>& group) {
  T largest = values[group[0]];
  for (const size_t index : group) largest = std::max(largest, values[index]);
  return largest;
}

TEST(Pool, CodesAreExactHoweverTheyAreStored) {
  Random random;
  for (int trial = 0; trial < 150; ++trial) {
    SCOPED_TRACE(trial);
    const auto [shape, params] = PoolCase(random);
    const TensorFormat declared = AnyCodeFormat(random, 0.05f);
    const TensorFormat input = Recode(declared, AnyCodeType(random));
    const TensorFormat output = Recode(declared, AnyCodeType(random));
    const std::vector<int32_t> codes = AnyCodes(random, shape, declared.type);
    const CodeRange range = ActivationRange(params.activation, declared);
    std::vector<int64_t> averages;
    std::vector<int32_t> maxima;
    for (const auto& window : reference::PoolWindows(shape, params)) {
      const int64_t average = reference::DivideRounded(static_cast<int64_t>(Sum(codes, window)),
                                                       static_cast<int64_t>(window.size()));
      averages.push_back(std::clamp<int64_t>(average, range.min, range.max));
      maxima.push_back(std::clamp(Largest(codes, window), range.min, range.max));
    }
    const KernelChoice choice = AnyChoice(random);
    const auto run = [&](const StepResult& step) {
      return RunOnCodes(step, codes, declared.type, input.type, output.type, maxima.size());
    };
    ASSERT_TRUE(SameElements(
        run(PlanAveragePool(shape, params, input, output, declared.type, choice)), averages));
    ASSERT_TRUE(SameElements(run(PlanMaxPool(shape, params, input, output, choice)), maxima));
  }
}

TEST(Pool, Floats) {
  Random random;
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const auto [shape, params] = PoolCase(random);
    const std::vector<float> values = random.Floats(SaturatingProduct(shape), -8, 8);
    const KernelChoice choice = AnyChoice(random);
    const reference::Groups windows = reference::PoolWindows(shape, params);
    const auto averages =
        RunStep<float>(PlanAveragePool(shape, params, kFloats, kFloats, kFloats.type, choice),
                       values, windows.size());
    const auto maxima = RunStep<float>(PlanMaxPool(shape, params, kFloats, kFloats, choice), values,
                                       windows.size());
    const FloatRange range = ActivationRange(params.activation);
    ASSERT_EQ(averages.size(), windows.size());
    for (size_t i = 0; i < windows.size(); ++i) {
      const double average = Sum(values, windows[i]) / static_cast<double>(windows[i].size());
      ASSERT_NEAR(averages[i], std::clamp<double>(average, range.min, range.max), 1e-5);
      ASSERT_EQ(maxima[i], std::clamp(Largest(values, windows[i]), range.min, range.max));
    }
  }
}

// Sums on and next to a tie, up to the kernels' limit of 2^19 cells and past it.
TEST(Pool, LargeWindowsRoundExactly) {
  for (const size_t cells : {510, 4098, 524286, 524288, 524290}) {
    for (const int32_t base : {-128, 126}) {
      std::vector<int32_t> codes(3 * cells, base);
      for (size_t channel = 0; channel < 3; ++channel) {
        for (size_t i = 0; i < cells / 2 - 1 + channel; ++i) ++codes[3 * i + channel];
      }
      const TensorFormat format = {kUint8, 1, 0};
      const StepResult step = PlanAveragePool({1, 1, cells, 3}, {.window_width = cells}, format,
                                              format, kInt8, {.cpu = TestCpu()});
      const std::vector<int32_t> expected = {base, base < 0 ? base : base + 1, base + 1};
      EXPECT_TRUE(SameElements(RunOnCodes(step, codes, kInt8, kUint8, kUint8, 3), expected))
          << cells;
    }
  }
}

// The real average and maximum of each window, in the output's codes and inside the activation.
template <class T, class RunPool>
void ExpectNearestCodes(const PoolCase& pool, const std::vector<T>& codes,
                        const TensorFormat& input, const TensorFormat& output,
                        const KernelChoice& choice, RunPool run) {
  const reference::Groups windows = reference::PoolWindows(pool.shape, pool.params);
  const auto averages = run(
      PlanAveragePool(pool.shape, pool.params, input, output, input.type, choice), windows.size());
  const auto maxima =
      run(PlanMaxPool(pool.shape, pool.params, input, output, choice), windows.size());
  const CodeRange range = ActivationRange(pool.params.activation, output);
  const auto rescaled = [&](double code) {
    return std::clamp<double>(
        (code - input.zero_point) * input.scale / output.scale + output.zero_point, range.min,
        range.max);
  };
  ASSERT_EQ(averages.size(), windows.size());
  for (size_t i = 0; i < windows.size(); ++i) {
    const double average = Sum(codes, windows[i]) / static_cast<double>(windows[i].size());
    ASSERT_NEAR(averages[i], rescaled(average), 0.51) << i;
    ASSERT_NEAR(maxima[i], rescaled(Largest(codes, windows[i])), 0.51) << i;
  }
}

TEST(Pool, GivesTheRealResultAtAnotherScale) {
  Random random;
  for (int trial = 0; trial < 150; ++trial) {
    SCOPED_TRACE(trial);
    const PoolCase pool(random);
    const KernelChoice choice = AnyChoice(random);
    const float scale = random.Pick({0.05f, 0.05f, 0.03f, 0.4f, 1e-4f, 50.0f, 1e-20f, 1e20f});

    const TensorFormat input = AnyCodeFormat(random, 0.05f);
    const TensorFormat output = Recode(AnyCodeFormat(random, scale), input.type);
    const std::vector<int32_t> bytes = AnyCodes(random, pool.shape, input.type);
    ExpectNearestCodes(pool, bytes, input, output, choice,
                       [&](const StepResult& step, size_t count) {
                         return RunOnCodes(step, bytes, input.type, input.type, input.type, count);
                       });

    const auto shorts = random.Ints<int16_t>(bytes.size(), INT16_MIN, INT16_MAX);
    ExpectNearestCodes(pool, shorts, {DataType::kInt16, 0.05f}, {DataType::kInt16, scale}, choice,
                       [&](const StepResult& step, size_t count) {
                         return RunStep<int16_t>(step, shorts, count);
                       });
  }
}

TEST(Pool, TfliteModeIgnoresTheOutputsScale) {
  const StepResult step =
      PlanAveragePool({1, 1, 2, 1}, {.window_width = 2}, {kInt8, 1, 0}, {kInt8, 2, 5}, kInt8,
                      {.requantization = Requantization::kTflite});
  EXPECT_TRUE(SameElements(RunOnCodes(step, {10, 20}, kInt8, kInt8, kInt8, 1), std::vector{15}));
}

TEST(Pool, HugeWindowsOfFloatsAndShortsAreAccurate) {
  constexpr size_t kSide = 700;
  const Shape shape = {1, kSide, kSide, 1};
  const auto average = [&](const TensorFormat& format) {
    return PlanAveragePool(shape, {kSide, kSide}, format, format, format.type, {.cpu = TestCpu()});
  };
  EXPECT_NEAR(RunStep<float>(average(kFloats), std::vector(kSide * kSide, 100.1f), 1).at(0), 100.1f,
              1e-3);
  EXPECT_EQ(RunStep<int16_t>(average({DataType::kInt16, 1}),
                             std::vector<int16_t>(kSide * kSide, -32767), 1)
                .at(0),
            -32767);
}

TEST(ArgMaxPool, UnpoolingPutsEachMaximumBack) {
  // Padding clips the first window and the last: the image starts at place 1 of the first.
  const std::vector<float> values = {1, 9, 4, 4, 2, 7, 0, 3, 3, 8, 5, 6, 6, 5};
  const PoolParams params = {2, 3, 2, 3, Padding::kSame};
  std::vector<float> maxima(3), places(3), image(18);
  const StepResult pool = PlanArgMaxPool({1, 2, 7, 1}, params, {.cpu = TestCpu()});
  ASSERT_TRUE(IsOk(RunOnWorkers(**pool, {values.data()}, {maxima.data(), places.data()}, 2)));
  EXPECT_TRUE(SameElements(maxima, std::vector<float>{9, 8, 7}));
  EXPECT_TRUE(SameElements(places, std::vector<float>{2, 3, 0}));

  const StepResult unpool = PlanMaxUnpool({1, 1, 3, 1}, 2, 3, {TestCpu()});
  const auto run = [&] {
    return RunOnWorkers(**unpool, {maxima.data(), places.data()}, {image.data()}, 2);
  };
  ASSERT_TRUE(IsOk(run()));
  EXPECT_TRUE(SameElements(
      image, std::vector<float>{0, 0, 9, 0, 0, 0, 7, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0, 0}));
  for (const float place : {6.0f, -1.0f, NAN}) {
    places[2] = place;
    EXPECT_TRUE(FailsWith(run(), "out of range"));
  }
}

TEST(Pool, WindowsAndStridesMayDwarfTheImage) {
  const PoolParams params = {INT32_MAX, INT32_MAX, 1, INT32_MAX, Padding::kSame};
  const StepResult step = PlanMaxPool({1, 2, 2, 1}, params, kFloats, kFloats, {});
  EXPECT_TRUE(SameElements(RunStep<float>(step, std::vector<float>{1, 4, 3, 2}, 2),
                           std::vector<float>{4, 4}));
}

TEST(Pool, GlobalAveragesRunOnVectorsWhereverThereAreAny) {
  const Shape shape = {1, 7, 7, 1280};
  const size_t axes[] = {1, 2};
  for (const Isa isa : TestIsas()) {
    const KernelChoice choice = {.cpu = TestCpu().CappedAt(isa)};
    const Cpu& cpu = choice.cpu;
    if (!cpu.Has(Isa::kSse2) && !cpu.Has(Isa::kNeon) && !cpu.Has(Isa::kWasmsimd)) continue;
    for (const TensorFormat format : {kFloats, {kInt8, 0.02f, -128}, {kUint8, 0.02f, 0}}) {
      for (const StepResult& step :
           {PlanAveragePool(shape, {7, 7}, format, format, format.type, choice),
            PlanReduction(Reduction::kMean, shape, axes, format, format, choice)}) {
        ASSERT_TRUE(IsOk(step));
        ASSERT_NE((*step)->kernel(), nullptr);
        EXPECT_NE((*step)->kernel()->isa, Isa::kScalar) << Describe(isa).name;
      }
    }
  }
}

TEST(PublicLayer, PoolsAndAverages) {
  const TensorFormat format = {kInt8, 0.5f, 3};
  const std::vector<int8_t> input = {-1, 1, -2, 2};
  std::vector<int8_t> output(2);

  const Result<Layer> pool = Layer::AveragePool({1, 1, 2, 2}, format, {.window_width = 2});
  ASSERT_TRUE(IsOk(pool));
  EXPECT_EQ(pool->output_shape(), (Shape{1, 1, 1, 2}));
  pool->Run(input.data(), output.data());
  EXPECT_TRUE(SameElements(output, std::vector{-2, 2}));

  const Result<Layer> mean = Layer::Mean({2, 2}, Shape{0}, format, {kInt8, 0.25f, 0});
  ASSERT_TRUE(IsOk(mean));
  EXPECT_EQ(mean->output_shape(), (Shape{1, 2}));
  mean->Run(input.data(), output.data());
  EXPECT_TRUE(SameElements(output, std::vector{-9, -3}));
}

TEST(PublicLayer, RefusesWhatItCannotDo) {
  const Shape image = {1, 4, 4, 8};
  EXPECT_TRUE(FailsWith(Layer::AveragePool({4, 4}, kFloats, {}), "not NHWC"));
  EXPECT_TRUE(FailsWith(Layer::AveragePool(image, kFloats, {.stride_width = 0}), "stride"));
  EXPECT_TRUE(FailsWith(Layer::AveragePool(image, kFloats, {.window_height = 5}), "does not fit"));
  EXPECT_TRUE(FailsWith(Layer::AveragePool(image, {kInt8, NAN, 0}, {}), "scale"));
  EXPECT_TRUE(FailsWith(Layer::AveragePool({SIZE_MAX, 2, 2, 2}, kFloats, {}), "more elements"));
  EXPECT_TRUE(FailsWith(Layer::Mean(image, Shape{4}, kFloats, kFloats), "axis 4"));
  EXPECT_TRUE(FailsWith(Layer::Mean(image, Shape{1}, kFloats, {kInt8, 1, 0}), "both"));
}

TEST(PublicLayer, AForcedKernelMustDoTheWork) {
  KernelOptions options;
  options.kernel = "f32_avgpool_4c_scalar_direct";
  EXPECT_TRUE(IsOk(Layer::AveragePool({1, 4, 4, 8}, kFloats, {}, options)));
  EXPECT_TRUE(FailsWith(Layer::AveragePool({1, 4, 4, 8}, {kInt8, 1, 0}, {}, options), "cannot do"));
}

}  // namespace
}  // namespace kernsmith::testing
