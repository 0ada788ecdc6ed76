// Inputs at the ends of their ranges, with answers worked out by hand, and inputs that are refused.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "kernsmith/convolution.h"
#include "src/base/buffer.h"
#include "src/base/random.h"
#include "test/harness/expect.h"
#include "test/operators/convolution/shapes.h"
#include "test/operators/convolution/test_layer.h"

namespace kernsmith::testing {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

// One sum of products, which each algorithm is made to compute in every output.
struct Sum {
  std::vector<double> input;
  std::vector<double> weights;
  double bias = 0;
  float scale = 1;
  int32_t output_zero_point = 0;
  LayerTypes types = kInt8Layer;
  int32_t weight_zero_point = 0;
};

// Outputs fill whole vectors and a tail on every ISA. Terms beyond the sum's own are 0 * 0.
TestLayer LayerComputing(const Sum& sum, const ConvolutionShape& shape) {
  TestLayer layer;
  layer.shape = shape;
  layer.input_format = {sum.types.input, 1, 0};
  layer.output_format = {sum.types.output, 1, sum.output_zero_point};
  layer.weight_type = sum.types.weights;
  layer.weight_zero_point = sum.weight_zero_point;
  if (layer.weight_type != DataType::kFloat32) layer.weight_scales = {sum.scale};
  const size_t channels = shape.output_channels();
  layer.bias.assign(channels, sum.bias);
  layer.input.assign(shape.input_size(), 0);
  layer.weights.assign(shape.weight_size(), 0);
  for (size_t i = 0; i < sum.input.size(); ++i) {
    for (size_t c = 0; c < channels; ++c) {
      layer.input[shape.depthwise ? i * channels + c : i] = sum.input[i];
      layer.weights[shape.depthwise ? i * channels + c : c * shape.depth() + i] = sum.weights[i];
    }
  }
  return layer;
}

void ExpectResult(const Sum& sum, Requantization mode, double result) {
  for (const ConvolutionShape& shape :
       {Dense({}, {}, sum.input.size(), 67), Dense({3, 3}, {3, 3}, 2, 67),
        Depthwise({3, 3}, {3, 3}, 67), Depthwise({5, 5}, {5, 5}, 67),
        Depthwise({sum.input.size(), sum.input.size()}, {}, 67)}) {
    if (shape.depth() < sum.input.size()) continue;
    EXPECT_TRUE(GivesOnEveryIsa(Expected(shape.output_size(), {result, 0}),
                                LayerComputing(sum, shape), mode));
  }
}

void ExpectInEveryMode(const Sum& sum, double result) {
  for (const Requantization mode : kAllModes) ExpectResult(sum, mode, result);
}

// In these, the bias cancels all but a little of the sum, so that the output shows it exactly.
TEST(ConvolutionEdgeCases, UnsignedProductsDoNotSaturateIn16Bits) {
  ExpectInEveryMode({.input = {255, 255},
                     .weights = {127, 127},
                     .bias = -64770 + 5,
                     .types = {DataType::kUint8, DataType::kInt8, DataType::kInt8}},
                    5);
}

TEST(ConvolutionEdgeCases, TwoProductsOfMinus128MakePlus32768) {
  // A kernel may pair a term with its neighbour, the one below it, or the one half a vector away.
  for (const size_t second : {1, 3, 5, 8}) {
    std::vector<double> terms(second == 8 ? 16 : 9);
    terms[0] = terms[second] = -128;
    ExpectInEveryMode({.input = terms, .weights = terms, .bias = -32768 + 5}, 5);
  }
}

TEST(ConvolutionEdgeCases, WeightsMayBe255FromTheirZeroPoint) {
  const std::vector<double> high(9, 255);
  const std::vector<double> low(9, 0);
  ExpectInEveryMode({high, high, -9 * 255 * 255 + 5, 1, 0, kUint8Layer, 0}, 5);
  ExpectInEveryMode({high, low, 9 * 255 * 255 + 5, 1, 0, kUint8Layer, 255}, 5);
}

TEST(ConvolutionEdgeCases, EachModeRoundsItsOwnWay) {
  struct Row {
    double accumulator;
    float scale;
    double results[3];  // fp32, rndnu, tflite.
  };
  for (const Row& row : {Row{1, 0.25f, {0, 0, 1}}, Row{1, 0.5f, {0, 1, 1}}, Row{5, 0.5f, {2, 3, 3}},
                         Row{-3, 0.5f, {-2, -1, -1}}, Row{-2, 0.25f, {0, 0, -1}}}) {
    for (size_t i = 0; i < 3; ++i) {
      ExpectResult({{row.accumulator}, {1}, 0, row.scale}, kAllModes[i], row.results[i]);
    }
  }
}

TEST(ConvolutionEdgeCases, AddingTheZeroPointSaturates) {
  ExpectInEveryMode({{0}, {0}, 40000, 1, 100}, 127);
  ExpectInEveryMode({{0}, {0}, -40000, 1, -100}, -128);
}

TEST(ConvolutionEdgeCases, ResultsBeyondInt32Saturate) {
  ExpectInEveryMode({{0}, {0}, 1 << 30, 4}, 127);
  ExpectInEveryMode({{0}, {0}, -(1 << 30), 4}, -128);
  ExpectInEveryMode({{1}, {1}, 0, 1e30f}, 127);
}

// Only `tflite` mode wraps.
void ExpectNoWrapping(const Sum& sum, double result, double wrapped) {
  ExpectResult(sum, Requantization::kFp32, result);
  ExpectResult(sum, Requantization::kRndnu, result);
  ExpectResult(sum, Requantization::kTflite, wrapped);
}

TEST(ConvolutionEdgeCases, ABiasAtTheLimitKeepsItsSign) {
  ExpectNoWrapping({{1}, {1}, INT32_MAX, 0x1p-25f}, 64, -64);
  ExpectNoWrapping({{100, 100}, {-99, 3}, INT32_MIN, 0x1p-25f}, -64, 64);
  ExpectNoWrapping({{100}, {100}, INT32_MAX - 5, 0.01f}, 127, -128);
  ExpectNoWrapping({{255}, {0}, INT32_MIN, 0x1p-25f, 100, kUint8Layer, 255}, 36, 164);
}

// Every weight is 127, so that the input can drive the sum as far as it goes.
TestLayer LayerOfEqualTerms(const ConvolutionShape& shape, double input, double bias, float scale) {
  TestLayer layer = LayerComputing({.bias = bias, .scale = scale}, shape);
  std::ranges::fill(layer.input, input);
  std::ranges::fill(layer.weights, 127);
  return layer;
}

TEST(ConvolutionEdgeCases, ALayerWithAClippedBiasStaysOnTheKernels) {
  const TestLayer layer = LayerOfEqualTerms(Dense({}, {}, 4000, 9), 127, INT32_MAX, 0x1p-25f);
  const double real = (INT32_MAX + 4000.0 * 127 * 127) * 0x1p-25;
  EXPECT_TRUE(GivesOnEveryIsa(Expected(9, {real, 1}), layer));
  EXPECT_STRNE(Create(layer)->kernel_name(), "none");
}

TEST(ConvolutionEdgeCases, SumsOfProductsMayPassInt32) {
  constexpr size_t kSide = 400;
  for (const ConvolutionShape& shape :
       {Dense({}, {}, kSide * kSide, 2), Depthwise({kSide, kSide}, {kSide, kSide}, 2)}) {
    const TestLayer layer = LayerOfEqualTerms(shape, -128, 1e8, 0x1p-25f);
    const double real = (1e8 - 128.0 * 127 * kSide * kSide) * 0x1p-25;
    for (const Requantization mode : {Requantization::kFp32, Requantization::kRndnu}) {
      Result<Convolution> convolution = Create(layer, {.requantization = mode});
      ASSERT_TRUE(IsOk(convolution));
      EXPECT_TRUE(Gives(Expected(2, {real, 0.5}), *convolution, layer));
    }
  }
}

TEST(ConvolutionEdgeCases, Int16SumsAndBiasesMayPassInt32) {
  Random random;
  for (const ConvolutionShape& shape :
       {Dense({}, {}, 2000, 9), Depthwise({30, 30}, {30, 30}, 9), Depthwise({3, 3}, {3, 3}, 9)}) {
    TestLayer layer = RandomLayer(shape, kInt16Layer, random);
    layer.activation = Activation::kNone;
    layer.int32_bias = false;
    layer.weight_scales = {1e-6f};
    layer.bias.assign(9, 1e10);
    std::ranges::fill(layer.input, INT16_MIN);
    std::ranges::fill(layer.weights, 127);
    EXPECT_TRUE(GivesOnEveryIsa(ReferenceOutput(layer), layer));
  }
}

// In panels, one output channel would take at least four times the room, and on most CPUs 16.
TEST(ConvolutionEdgeCases, PackedWeightsStayInProportion) {
  constexpr size_t kDepth = 2'000'000;
  Random random;
  const TestLayer layer = RandomLayer(Dense({}, {}, kDepth, 1), kInt8Layer, random);
  const AllocationBudget budget((size_t{5} << 20) + 10 * kDepth, "buffers");
  Result<Convolution> convolution = Create(layer, {.requantization = Requantization::kTflite});
  ASSERT_TRUE(IsOk(convolution));
  EXPECT_TRUE(Gives(ReferenceOutput(layer, Requantization::kTflite), *convolution, layer));
}

TEST(ConvolutionEdgeCases, TinyScalesGiveTheZeroPoint) {
  for (const float scale : {0.0f, 1e-11f, 1e-42f}) {
    ExpectInEveryMode({{100}, {100}, 1 << 30, scale, 7}, 7);
  }
}

TEST(ConvolutionEdgeCases, ScalesAboveOneRun) {
  Random random;
  for (const ConvolutionShape& shape :
       {Dense(Same(3, 1), Same(4, 1), 9, 20), Depthwise(Same(3, 3), Same(4, 3), 20)}) {
    TestLayer layer = RandomLayer(shape, kInt8Layer, random);
    layer.activation = Activation::kNone;
    layer.input_format = {DataType::kInt8, 0.052f, 0};
    layer.weight_scales = {2.39f};
    layer.output_format = {DataType::kInt8, 0.112f, 0};
    layer.bias.clear();
    for (double& value : layer.input) value = random.Int(-6, 6);
    for (double& value : layer.weights) value = random.Int(-6, 6);
    for (const Requantization mode : kAllModes) {
      EXPECT_TRUE(GivesOnEveryIsa(ReferenceOutput(layer, mode), layer, mode));
    }
  }
}

TEST(ConvolutionEdgeCases, InfinitiesAndNanPassWithoutAnActivation) {
  for (const float value : {kInfinity, -kInfinity, kNan}) {
    ExpectResult({.input = {3, value}, .weights = {1, 2}, .types = kFloatLayer},
                 Requantization::kFp32, value);
  }
}

TEST(ConvolutionEdgeCases, AnInfinityReachesOnlyTheWindowsThatHoldIt) {
  Random random;
  for (const ConvolutionShape& shape :
       {Dense(Same(5, 3), Same(6, 3), 3, 9), Dense(Same(5, 1), Same(6, 1), 3, 9),
        Depthwise(Same(5, 3), Same(6, 3), 3), Depthwise(Same(5, 2), Same(6, 2), 19)}) {
    TestLayer layer = RandomLayer(shape, kFloatLayer, random);
    layer.activation = Activation::kNone;
    layer.input[15 * shape.input_channels()] = kInfinity;
    Expected expected = ReferenceOutput(layer);
    for (reference::BoundedValue& value : expected) {
      if (std::isinf(value.value)) value.tolerance = 0;
    }
    EXPECT_TRUE(GivesOnEveryIsa(expected, layer));
  }
}

TEST(ConvolutionEdgeCases, HybridImagesAreQuantizedEachByItsOwnRange) {
  Random random;
  TestLayer layer =
      RandomLayer(Batched(3, Dense(Same(2, 1), Same(3, 1), 5, 9)), kHybridLayer, random);
  layer.activation = Activation::kNone;
  const size_t image = layer.input.size() / 3;
  for (size_t i = 0; i < image; ++i) {
    layer.input[i] = 0;
    layer.input[image + i] *= 1024;
  }
  EXPECT_TRUE(GivesOnEveryIsa(ReferenceOutput(layer), layer));
}

// Starts from a valid layer, so that each refusal has one cause.
class ConvolutionRefusals : public ::testing::Test {
 protected:
  using Params = ConvolutionParams;

  ::testing::AssertionResult Refuses(const char* cause, void (*spoil)(Params&)) {
    Params params = valid_.params;
    spoil(params);
    return FailsWith(Convolution::Create(params, layer_.input_size()), cause);
  }

  Random random_;
  TestLayer layer_ = RandomLayer(Dense({5, 3}, {5, 3}, 4, 6), kInt8Layer, random_);
  LayerParams valid_{layer_};
};

TEST_F(ConvolutionRefusals, Geometry) {
  EXPECT_TRUE(Refuses("channels", [](Params& p) { p.input_channels = 0; }));
  EXPECT_TRUE(Refuses("channels", [](Params& p) { p.output_channels = 0; }));
  EXPECT_TRUE(Refuses("window", [](Params& p) { p.height.size = 0; }));
  EXPECT_TRUE(Refuses("stride", [](Params& p) { p.width.stride = 0; }));
  EXPECT_TRUE(Refuses("dilation", [](Params& p) { p.height.dilation = 0; }));
  EXPECT_TRUE(Refuses("window", [](Params& p) { p.width.dilation = 3; }));
  EXPECT_TRUE(Refuses("groups", [](Params& p) { p.groups = 0; }));
  EXPECT_TRUE(Refuses("groups", [](Params& p) { p.groups = 3; }));
  EXPECT_TRUE(Refuses("groups", [](Params& p) { p.groups = 4; }));
  EXPECT_TRUE(Refuses("multiple", [](Params& p) { p.kind = ConvolutionKind::kDepthwise; }));
  EXPECT_TRUE(Refuses("window", [](Params& p) { p.kind = ConvolutionKind::kFullyConnected; }));
}

TEST_F(ConvolutionRefusals, SizesThatOverflow) {
  EXPECT_TRUE(Refuses("dilation", [](Params& p) { p.height.dilation = SIZE_MAX / 2 + 1; }));
  EXPECT_TRUE(Refuses("padded image", [](Params& p) { p.width.pad_before = SIZE_MAX; }));
  EXPECT_TRUE(Refuses("weights or more", [](Params& p) { p.input_channels = SIZE_MAX / 2; }));
  EXPECT_TRUE(FailsWith(Convolution::Create(valid_.params, {SIZE_MAX / 4, 5, 5}), "overflows"));
}

TEST_F(ConvolutionRefusals, Quantization) {
  static constexpr float kNegative[] = {-1};
  static constexpr float kTwo[] = {1, 1};
  EXPECT_TRUE(Refuses("scale", [](Params& p) { p.input.scale = -1; }));
  EXPECT_TRUE(Refuses("scale", [](Params& p) { p.input.scale = kNan; }));
  EXPECT_TRUE(Refuses("scale", [](Params& p) { p.output.scale = 0; }));
  EXPECT_TRUE(Refuses("scale", [](Params& p) { p.output.scale = kInfinity; }));
  EXPECT_TRUE(Refuses("scale", [](Params& p) { p.weight_scales = kNegative; }));
  EXPECT_TRUE(Refuses("scale", [](Params& p) { p.weight_scales = kTwo; }));
  EXPECT_TRUE(Refuses("scale", [](Params& p) { p.weight_scales = {}; }));
  EXPECT_TRUE(Refuses("scale", [](Params& p) {
    p.input.scale = 1e30f;  // Each is finite, but not the ratio.
    p.output.scale = 1e-30f;
  }));
  EXPECT_TRUE(Refuses("zero point", [](Params& p) { p.input.zero_point = 128; }));
  EXPECT_TRUE(Refuses("zero point", [](Params& p) { p.output.zero_point = -129; }));
  EXPECT_TRUE(Refuses("zero point", [](Params& p) { p.weight_zero_point = 200; }));
}

TEST_F(ConvolutionRefusals, Types) {
  EXPECT_TRUE(Refuses("weights", [](Params& p) { p.weights = nullptr; }));
  EXPECT_TRUE(Refuses("float32", [](Params& p) { p.output.type = DataType::kFloat32; }));
  EXPECT_TRUE(Refuses("float32", [](Params& p) { p.weight_type = DataType::kFloat32; }));
  EXPECT_TRUE(Refuses("int16", [](Params& p) { p.input.type = DataType::kInt16; }));
}

TEST_F(ConvolutionRefusals, Options) {
  EXPECT_TRUE(FailsWith(Create(layer_, {.max_isa = "mmx"}), "mmx"));
  EXPECT_TRUE(FailsWith(Create(layer_, {.kernel = "no_such_kernel"}), "no_such_kernel"));

  const TestLayer depthwise = RandomLayer(Depthwise({5, 3}, {5, 3}, 4), kInt8Layer, random_);
  const Result<Convolution> other = Create(depthwise, {.max_isa = "scalar"});
  ASSERT_TRUE(IsOk(other));
  const char* name = other->kernel_name();
  EXPECT_TRUE(FailsWith(Create(layer_, {.kernel = name}), name));
  EXPECT_TRUE(FailsWith(
      Create(depthwise, {.requantization = Requantization::kTflite, .kernel = name}), name));
}

TEST_F(ConvolutionRefusals, AFailedResizeKeepsTheEarlierSize) {
  Result<Convolution> convolution = Create(layer_);
  ASSERT_TRUE(IsOk(convolution));
  EXPECT_TRUE(FailsWith(convolution->Resize({1, 2, 5}), "window"));
  EXPECT_TRUE(FailsWith(convolution->Resize({1, SIZE_MAX / 2, SIZE_MAX / 2}), "2^31 pixels"));
  EXPECT_TRUE(FailsWith(convolution->Resize({1, 0, 5}), "height or width of 0"));
  EXPECT_TRUE(Gives(ReferenceOutput(layer_), *convolution, layer_));
}

}  // namespace
}  // namespace kernsmith::testing
