#include "test/reference/unary/unary.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "kernsmith/layers.h"
#include "src/operators/elementwise/convert.h"
#include "src/operators/elementwise/dequantize_weights.h"
#include "src/operators/unary/pointwise.h"
#include "src/operators/unary/portable_exp.h"
#include "test/operators/base/run_step.h"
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
  for (int32_t& code : codes) {
    auto byte = static_cast<uint8_t>(code ^ FlipToUnsigned(input.type));
    function->Run(&byte, &byte, 1);
    code = byte ^ FlipToUnsigned(output.type);
  }
  return codes;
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

TEST(Pointwise, WidensEveryHalf) {
  std::vector<uint16_t> halves(1 << 16);
  std::iota(halves.begin(), halves.end(), 0);
  const std::vector<float> floats =
      RunStep<float>(PlanConversion(halves.size(), {DataType::kFloat16}, {}, {TestCpu()}), halves);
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

TEST(DequantizeWeights, TakesChannelsBlocksAndPackedCodes) {
  const float scales[] = {0.5f, 4};
  const int32_t zero_points[] = {1, -1};
  const std::vector<int8_t> codes = {1, 2, 3, -128, 5, 6, 7, 127};
  const StepResult by_channel = PlanDequantizeWeights({2, 2, 2}, {kInt8}, {1, scales, zero_points});
  EXPECT_TRUE(SameElements(RunStep<float>(by_channel, codes),
                           std::vector<float>{0, 0.5f, 16, -508, 2, 2.5f, 32, 512}));
  const StepResult by_block = PlanDequantizeWeights({1, 4}, {DataType::kInt4}, {1, scales, {}, 2});
  EXPECT_TRUE(SameElements(RunStep<float>(by_block, std::vector<uint8_t>{0x87, 0x1F}, 4),
                           std::vector<float>{3.5f, -4, -4, 4}));
  const StepResult whole = PlanDequantizeWeights({5}, {DataType::kInt2, 2}, {});
  EXPECT_TRUE(SameElements(RunStep<float>(whole, std::vector<uint8_t>{0b11100100, 1}, 5),
                           std::vector<float>{0, 2, -4, -2, 2}));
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
  EXPECT_TRUE(FailsWith(Layer::Quantize({4}, kFloats, {kInt8, 0, 0}), "scale is 0"));
  EXPECT_TRUE(FailsWith(Layer::Quantize({4}, kFloats, {kUint8, 1, -1}), "zero point"));
  EXPECT_TRUE(FailsWith(Layer::Quantize({4}, kFloats, {DataType::kInt32}), "int32"));
}

}  // namespace
}  // namespace kernsmith::testing
