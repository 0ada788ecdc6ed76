#include "test/reference/pooling/pooling.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kernsmith/layers.h"
#include "src/operators/pooling/arg_max.h"
#include "src/operators/pooling/mean.h"
#include "src/operators/pooling/pool.h"
#include "src/operators/pooling/resize_bilinear.h"
#include "test/operators/layer/run_layer.h"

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
    const auto run = [&](const LayerResult& layer) {
      return RunOnCodes(layer, codes, declared.type, input.type, output.type);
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
    const auto averages = RunLayer<float>(
        PlanAveragePool(shape, params, kFloats, kFloats, kFloats.type, choice), values);
    const auto maxima =
        RunLayer<float>(PlanMaxPool(shape, params, kFloats, kFloats, choice), values);
    const reference::Groups windows = reference::PoolWindows(shape, params);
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
      const LayerResult layer = PlanAveragePool({1, 1, cells, 3}, {.window_width = cells}, format,
                                                format, kInt8, {.cpu = TestCpu()});
      const std::vector<int32_t> expected = {base, base < 0 ? base : base + 1, base + 1};
      EXPECT_TRUE(SameElements(RunOnCodes(layer, codes, kInt8, kUint8, kUint8), expected)) << cells;
    }
  }
}

TEST(Pool, WindowsAndStridesMayDwarfTheImage) {
  const PoolParams params = {INT32_MAX, INT32_MAX, 1, INT32_MAX, Padding::kSame};
  const LayerResult layer = PlanMaxPool({1, 2, 2, 1}, params, kFloats, kFloats, {});
  EXPECT_TRUE(SameElements(RunLayer<float>(layer, std::vector<float>{1, 4, 3, 2}),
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
      for (const LayerResult& layer :
           {PlanAveragePool(shape, {7, 7}, format, format, format.type, choice),
            PlanMean(shape, axes, true, format, format, choice)}) {
        ASSERT_TRUE(IsOk(layer));
        ASSERT_NE((*layer)->kernel(), nullptr);
        EXPECT_NE((*layer)->kernel()->isa, Isa::kScalar) << Describe(isa).name;
      }
    }
  }
}

TEST(Mean, AnyAxes) {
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
    const std::vector<int32_t> codes = AnyCodes(random, shape, kUint8);
    std::vector<int64_t> expected;
    for (const auto& group : groups) {
      const int64_t sum =
          static_cast<int64_t>(Sum(codes, group)) - count * Recode(input, kUint8).zero_point;
      const int64_t mean = reference::QuantizedMean(sum, count, double{input.scale} / output.scale);
      expected.push_back(std::clamp<int64_t>(mean + Recode(output, kUint8).zero_point, 0, 255));
    }
    const LayerResult layer = PlanMean(shape, axes, false, input, output, choice);
    ASSERT_TRUE(SameElements(RunOnCodes(layer, codes, kUint8, input.type, output.type), expected));

    const std::vector<float> values = random.Floats(codes.size(), -8, 8);
    const auto means =
        RunLayer<float>(PlanMean(shape, axes, true, kFloats, kFloats, choice), values);
    ASSERT_EQ(means.size(), groups.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      ASSERT_NEAR(means[i], Sum(values, groups[i]) / static_cast<double>(count), 1e-5);
    }
  }
}

TEST(ArgMax, TakesTheFirstOfEquals) {
  const std::vector<int8_t> values = {1, -5, 7, 7, 7, -2, 0, 9, 7, 9, -128, -1};
  EXPECT_TRUE(
      SameElements(RunLayer<int32_t>(PlanArgMax({3, 4}, 1, kInt8, DataType::kInt32), values),
                   std::vector{2, 3, 1}));
  EXPECT_TRUE(
      SameElements(RunLayer<int64_t>(PlanArgMax({3, 4}, 0, kInt8, DataType::kInt64), values),
                   std::vector{1, 2, 0, 1}));
  EXPECT_TRUE(SameElements(RunLayer<int32_t>(PlanArgMax({12}, 0, kUint8, DataType::kInt32), values),
                           std::vector{11}));
  EXPECT_TRUE(FailsWith(PlanArgMax({3, 0}, 1, kInt8, DataType::kInt32), "no elements"));
}

TEST(ResizeBilinear, EachAlignment) {
  const auto resize = [](size_t size, ResizeAlignment alignment,
                         const std::vector<float>& expected) {
    const std::vector<float> values = {0, 12};
    const LayerResult wide =
        PlanResizeBilinear({1, 1, 2, 1}, {1, size, alignment}, kFloats, kFloats);
    const LayerResult tall =
        PlanResizeBilinear({1, 2, 1, 1}, {size, 1, alignment}, kFloats, kFloats);
    EXPECT_TRUE(SameElements(RunLayer<float>(wide, values), expected));
    EXPECT_TRUE(SameElements(RunLayer<float>(tall, values), expected));
  };
  resize(4, ResizeAlignment::kFirstPixel, {0, 6, 12, 12});
  resize(5, ResizeAlignment::kCornerPixels, {0, 3, 6, 9, 12});
  resize(4, ResizeAlignment::kEdges, {0, 3, 9, 12});
}

// Interpolation reproduces a linear function. These sizes cross the strips' edges on both axes.
TEST(ResizeBilinear, KeepsARampAcrossStrips) {
  const auto ramp = [](const Shape& shape) {
    std::vector<float> values(SaturatingProduct(shape));
    for (size_t i = 0; i < values.size(); ++i) {
      const size_t c = i % shape[3], x = i / shape[3] % shape[2], row = i / shape[3] / shape[2];
      const size_t y = row % shape[1], image = row / shape[1];
      const size_t value = c + x * 256 / (shape[2] - 1) + y * 512 / (shape[1] - 1) + image * 7;
      values[i] = static_cast<float>(value);
    }
    return values;
  };
  for (const Shape& output : {Shape{2, 9, 257, 1}, {2, 2, 65, 21}, {1, 5, 3, 1030}}) {
    const Shape input = {output[0], 3, 5, output[3]};
    const ResizeParams params = {output[1], output[2], ResizeAlignment::kCornerPixels};
    const LayerResult layer = PlanResizeBilinear(input, params, kFloats, kFloats);
    EXPECT_TRUE(SameElements(RunLayer<float>(layer, ramp(input)), ramp(output))) << output[3];
  }
}

TEST(ResizeBilinear, CodesDoNotDependOnTheirStorage) {
  const std::vector<int32_t> codes = {-128, 127, -3, 0};
  const std::vector<int32_t> expected = {-128, 0, 127, -65, -1, 64, -3, -1, 0};
  for (const DataType stored : {kInt8, kUint8}) {
    const LayerResult layer = PlanResizeBilinear(
        {1, 2, 2, 1}, {3, 3, ResizeAlignment::kCornerPixels, kInt8}, {stored, 1, 0}, {kInt8, 1, 0});
    EXPECT_TRUE(SameElements(RunOnCodes(layer, codes, kInt8, stored, kInt8), expected));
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
