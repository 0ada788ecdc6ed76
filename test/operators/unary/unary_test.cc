#include "test/reference/unary/unary.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "kernsmith/layers.h"
#include "src/operators/unary/pointwise.h"
#include "src/operators/unary/portable_exp.h"
#include "src/operators/unary/softmax.h"
#include "src/operators/unary/widen.h"
#include "test/operators/layer/run_layer.h"
#include "test/reference/pooling/pooling.h"

namespace kernsmith::testing {
namespace {

constexpr DataType kInt8 = DataType::kInt8;
constexpr DataType kUint8 = DataType::kUint8;

// The function's uint8 code for each uint8 code, however the two sides are stored.
std::vector<int32_t> Tabulate(const Result<Pointwise>& function, const TensorFormat& input,
                              const TensorFormat& output) {
  std::vector<int32_t> codes(256);
  std::iota(codes.begin(), codes.end(), 0);
  return RunOnCodes(PlanPointwise({256}, function), codes, kUint8, input.type, output.type);
}

TEST(PortableExp, MatchesTheCLibrary) {
  Random random;
  for (int trial = 0; trial < 2000; ++trial) {
    const double x = -std::ldexp(random.Float(0, 700), -random.Int(0, 20));
    ASSERT_NEAR(PortableExp(x) / std::exp(x), 1, 1e-13) << x;
  }
  EXPECT_EQ(PortableExp(0), 1);
  EXPECT_EQ(PortableExp(-1e300), 0);
}

TEST(Pointwise, RequantizesLikeTensorFlowLite) {
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    const TensorFormat input = AnyCodeFormat(random, random.Pick({0.0f, 0.125f, 0.3f, 0.3f}));
    const TensorFormat output =
        AnyCodeFormat(random, random.Pick({0.3f, 0.5f, random.Float(0.01f, 2), 1e-30f, 1e30f}));
    const Activation activation = random.Pick({Activation::kNone, Activation::kRelu6});
    const CodeRange range = ActivationRange(activation, Recode(output, kUint8));
    const double ratio = activation == Activation::kNone ? double{input.scale} / output.scale
                                                         : input.scale / output.scale;
    std::vector<int64_t> expected;
    for (int32_t code = 0; code < 256; ++code) {
      // The mean of one code is its requantization.
      const int64_t steps =
          reference::QuantizedMean(code - Recode(input, kUint8).zero_point, 1, ratio);
      expected.push_back(
          std::clamp<int64_t>(steps + Recode(output, kUint8).zero_point, range.min, range.max));
    }
    const auto function = Pointwise::Convert(input, output, activation, AnyChoice(random));
    ASSERT_TRUE(SameElements(Tabulate(function, input, output), expected)) << trial;
  }
}

TEST(Pointwise, CopiesOrFlipsWhenThatIsEnough) {
  const TensorFormat format = {kInt8, 0.1f, -7};
  const auto same = Pointwise::Convert(format, format, Activation::kNone, {});
  const auto flipped = Pointwise::Convert(format, Recode(format, kUint8), Activation::kNone, {});
  ASSERT_TRUE(same.ok() && flipped.ok());
  EXPECT_EQ(same->kernel(), nullptr);
  EXPECT_NE(KernelCast<X8FlipKernel>(flipped->kernel()), nullptr);
  EXPECT_TRUE(SameElements(Tabulate(same, format, format),
                           Tabulate(flipped, format, Recode(format, kUint8))));
}

TEST(Pointwise, CurvesGiveTheNearestCodeOrFloat) {
  Random random;
  for (const auto& [curve, exact] : {std::pair{Curve::kHardSwish, &reference::HardSwish},
                                     std::pair{Curve::kLogistic, &reference::Logistic},
                                     std::pair{Curve::kTanh, &reference::Tanh}}) {
    for (const float scale : {0.0f, 1e-20f, 1e-4f, 0.03f, 0.2f, 1e30f}) {
      const TensorFormat input = AnyCodeFormat(random, scale);
      const TensorFormat output = AnyCodeFormat(random, scale == 1e-20f ? scale : 1.0f / 128);
      const auto table =
          Tabulate(Pointwise::Apply(curve, input, output, AnyChoice(random)), input, output);
      for (int32_t code = 0; code < 256; ++code) {
        const double real = exact(double{scale} * (code - Recode(input, kUint8).zero_point));
        const double ideal = real / output.scale + Recode(output, kUint8).zero_point;
        ASSERT_NEAR(table.at(code), std::clamp(ideal, 0.0, 255.0), 0.500001) << scale;
      }
    }
    const auto function = Pointwise::Apply(curve, kFloats, kFloats, AnyChoice(random));
    EXPECT_NEAR(RunLayer<float>(PlanPointwise({}, function), std::vector{-0.7f}).at(0), exact(-0.7),
                1e-6);
  }
}

TEST(Widen, EveryHalf) {
  std::vector<uint16_t> halves(1 << 16);
  std::iota(halves.begin(), halves.end(), 0);
  const std::vector<float> floats = RunLayer<float>(PlanWidenHalves({halves.size()}), halves);
  for (const uint16_t half : halves) {
    const int exponent = half >> 10 & 31;
    const int fraction = half & 1023;
    double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
    if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
    const float value = floats.at(half);
    ASSERT_TRUE(std::isnan(magnitude) ? std::isnan(value) : std::fabs(value) == magnitude) << half;
    ASSERT_EQ(std::signbit(value), half >= 0x8000) << half;
  }
}

TEST(Widen, CodesWithAScaleForEachChannel) {
  const float scales[] = {0.5f, 4};
  const std::vector<int8_t> codes = {1, 2, 3, -128, 5, 6, 7, 127};
  const LayerResult layer = PlanDequantizeChannels({2, 2, 2}, 1, scales, {kInt8, 0.5f, 1});
  EXPECT_TRUE(SameElements(RunLayer<float>(layer, codes),
                           std::vector<float>{0, 0.5f, 8, -516, 2, 2.5f, 24, 504}));
  EXPECT_TRUE(FailsWith(PlanDequantizeChannels({2, 4}, 1, scales, {kInt8, 1, 0}), "scales"));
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
    const LayerResult layer = PlanSoftmax({2, size}, beta, input, output, AnyChoice(random));
    ASSERT_TRUE(SameElements(RunOnCodes(layer, codes, kUint8, input.type, output.type), expected))
        << trial;
  }
}

// TensorFlow Lite aborts from 512 equal logits on, and a 32-bit sum wraps at 8192.
TEST(Softmax, LongRowsOfEqualLogits) {
  for (const auto& [size, share] : {std::pair{256, 1}, {500, 1}, {600, 0}, {8193, 0}}) {
    const LayerResult layer = PlanSoftmax({static_cast<size_t>(size)}, 1, {kUint8, 0.1f, 0},
                                          SoftmaxOutputFormat(kUint8), {.cpu = TestCpu()});
    EXPECT_TRUE(SameElements(RunLayer<uint8_t>(layer, std::vector<uint8_t>(size, 9)),
                             std::vector<int>(size, share)));
  }
}

TEST(PublicLayer, SoftmaxNormalizesEachRow) {
  const Result<Layer> layer = Layer::Softmax({2, 2}, kFloats, 2);
  ASSERT_TRUE(IsOk(layer));
  const float input[] = {5, 5, 0, std::log(3.0f)};
  const float expected[] = {0.5f, 0.5f, 0.1f, 0.9f};
  float output[4];
  layer->Run(input, output);
  for (size_t i = 0; i < 4; ++i) EXPECT_NEAR(output[i], expected[i], 1e-6);
}

TEST(PublicLayer, QuantizesAndDequantizes) {
  for (const TensorFormat& format : {TensorFormat{kInt8, 0.5f, -3}, {kUint8, 0.5f, 125}}) {
    const Result<Layer> there = Layer::Quantize({6}, kFloats, format);
    const Result<Layer> back = Layer::Quantize({6}, format, kFloats);
    ASSERT_TRUE(there.ok() && back.ok());
    std::vector<float> values = {0.25f, -0.25f, 1.2f, NAN, INFINITY, -1e20f};
    uint8_t codes[6];
    there->Run(values.data(), codes);
    back->Run(codes, values.data());
    EXPECT_TRUE(SameElements(values, std::vector<float>{0.5f, -0.5f, 1, 0, 65, -62.5f}));
  }
}

TEST(PublicLayer, RefusesWhatItCannotDo) {
  EXPECT_TRUE(FailsWith(Layer::Softmax({}, kFloats), "scalar"));
  EXPECT_TRUE(FailsWith(Layer::Softmax({4}, kFloats, NAN), "beta"));
  EXPECT_TRUE(FailsWith(PlanSoftmax({4}, 1, {kInt8, 1, 0}, {kInt8, 0.5f, -128}, {}), "1/256"));
  EXPECT_TRUE(FailsWith(Layer::Quantize({4}, kFloats, {kInt8, 0, 0}), "scale is 0"));
  EXPECT_TRUE(FailsWith(Layer::Quantize({4}, kFloats, {kUint8, 1, -1}), "zero point"));
  EXPECT_TRUE(FailsWith(Layer::Quantize({4}, kFloats, {DataType::kInt32}), "int32"));
}

}  // namespace
}  // namespace kernsmith::testing
