// Each algorithm, forced by the name of a kernel, and the choice among them.

#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "src/base/sizes.h"
#include "src/kernels/kernel_list.h"
#include "src/operators/convolution/pack.h"
#include "src/operators/convolution/plain.h"
#include "src/operators/convolution/plan.h"
#include "src/operators/convolution/problem.h"
#include "src/operators/convolution/side_by_side.h"
#include "test/operators/base/run_step.h"
#include "test/operators/convolution/run_in_bands.h"
#include "test/operators/convolution/shapes.h"
#include "test/operators/convolution/test_layer.h"

namespace kernsmith::testing {
namespace {

// The shipped kernels that run here, and whose names hold both texts.
std::vector<const KernelInfo*> KernelsNamed(std::string_view text, std::string_view more = {}) {
  std::vector<const KernelInfo*> kernels;
  for (const KernelList family : ShippedKernels()) {
    for (const KernelInfo* kernel : family) {
      const std::string_view name = kernel->name;
      if (TestCpu().Has(kernel->isa) && name.find(text) != name.npos &&
          name.find(more) != name.npos) {
        kernels.push_back(kernel);
      }
    }
  }
  EXPECT_FALSE(kernels.empty()) << text;
  return kernels;
}

Requantization ModeOf(const KernelInfo& kernel) {
  return kernel.requantizes ? kernel.requantization : Requantization::kFp32;
}

// A tiny cache makes the algorithms cut their work into many pieces.
void CheckForced(const KernelInfo& kernel, const TestLayer& layer, const Expected& expected,
                 Random& random) {
  SCOPED_TRACE(kernel.name);
  KernelChoice choice = {TestCpu(), ModeOf(kernel), &kernel};
  choice.cpu.l1_bytes = random.Pick<size_t>({1024, 32768});
  choice.cpu.l2_bytes = 16 * choice.cpu.l1_bytes;
  const Result<ConvolutionWeights> weights =
      PackConvolutionWeights(LayerParams(layer).params, layer.input_size(), choice);
  ASSERT_TRUE(IsOk(weights));
  const StepResult step = PlanConvolution(*weights, layer.input_size());
  ASSERT_TRUE(IsOk(step));
  ASSERT_EQ((*step)->kernel(), &kernel);
  EXPECT_TRUE(Matches(RunEveryWay(**step, layer, expected.size(), random), expected));
}

ConvolutionShape RandomWinogradShape(Random& random) {
  const auto axis = [&](size_t longest) {
    Axis result = {.input = random.Int<size_t>(1, longest),
                   .window = 3,
                   .pad_before = random.Pick<size_t>({0, 1, 1, 7}),
                   .pad_after = random.Pick<size_t>({0, 1, 1, 5})};
    while (result.pad_before + result.input + result.pad_after < 3) ++result.pad_after;
    return result;
  };
  const bool is_wide = random.Int(0, 3) == 0;
  const size_t inputs = random.Pick<size_t>({2, 9, 16, 35});
  const size_t outputs = is_wide ? 131 : random.Pick<size_t>({1, 8, 21});
  const Axis height = axis(is_wide ? 5 : 14);
  return Batched(is_wide ? 1 : 2, Dense(height, axis(is_wide ? 5 : 14), inputs, outputs));
}

TEST(Winograd, GivesTheBytesOfTheDirectMethod) {
  Random random;
  for (const KernelInfo* kernel : KernelsNamed("winograd_output", "requantize")) {
    for (const LayerTypes types : {kInt8Layer, kUint8Layer}) {
      TestLayer layer = RandomLayer(RandomWinogradShape(random), types, random);
      if (types.weights == DataType::kUint8) layer.weight_zero_point = random.Int(90, 160);
      CheckForced(*kernel, layer, ReferenceOutput(layer, ModeOf(*kernel)), random);
    }
  }
}

TEST(Winograd, RunsHybridLayers) {
  Random random;
  for (const KernelInfo* kernel : KernelsNamed("winograd_output", "dequantize")) {
    for (int turn = 0; turn < 3; ++turn) {
      const TestLayer layer = RandomLayer(RandomWinogradShape(random), kHybridLayer, random);
      CheckForced(*kernel, layer, ReferenceOutput(layer), random);
    }
  }
}

TEST(Winograd, FloatsAreWithinTheStatedError) {
  Random random;
  for (const KernelInfo* kernel : KernelsNamed("winograd_output", "clamp")) {
    const double growth =
        std::string_view(kernel->name).find("4x4") == std::string_view::npos ? 1 : 8;
    for (int turn = 0; turn < 4; ++turn) {
      const TestLayer layer = RandomLayer(RandomWinogradShape(random), kFloatLayer, random);
      const size_t depth = layer.shape.depth(), channels = layer.shape.output_channels();
      Expected expected = ReferenceOutput(layer);
      for (size_t channel = 0; channel < channels; ++channel) {
        double magnitude = 2;  // Neither the bias nor an input is larger.
        for (size_t i = 0; i < depth; ++i)
          magnitude += 2 * std::abs(layer.weights[channel * depth + i]);
        for (size_t i = channel; i < expected.size(); i += channels) {
          expected[i].tolerance = growth * static_cast<double>(depth + 1) * FLT_EPSILON * magnitude;
        }
      }
      CheckForced(*kernel, layer, expected, random);
    }
  }
}

// Every product is 255 * 127, and the bias cancels all but 5 of their sum.
TestLayer LayerOfLargestSums(size_t inputs, Random& random) {
  TestLayer layer = RandomLayer(Dense({6, 3}, {6, 3}, inputs, 3), kInt8Layer, random);
  layer.activation = Activation::kNone;
  layer.input_format = {DataType::kInt8, 1, -128};
  layer.output_format = {DataType::kInt8, 1, 0};
  layer.weight_scales = {1};
  std::ranges::fill(layer.input, 127);
  std::ranges::fill(layer.weights, 127);
  layer.bias.assign(3, 5 - 9.0 * 255 * 127 * static_cast<double>(inputs));
  return layer;
}

TEST(Winograd, IsExactUpToItsBoundAndRefusedBeyond) {
  Random random;
  for (const auto& [name, bits] :
       {std::pair("winograd_output_2x2_fp32", 29), {"winograd_output_4x4_fp32", 25}}) {
    const KernelInfo& kernel = *KernelsNamed(name).front();
    const size_t most_inputs = (size_t{1} << bits) / (size_t{9} * 255 * 127);
    const Expected fives(size_t{4} * 4 * 3, {5, 0});
    CheckForced(kernel, LayerOfLargestSums(most_inputs, random), fives, random);
    const TestLayer beyond = LayerOfLargestSums(most_inputs + 1, random);
    EXPECT_TRUE(FailsWith(Create(beyond, {.kernel = kernel.name}), "weights as large"));
    EXPECT_TRUE(GivesOnEveryIsa(fives, beyond));
  }
}

TEST(Winograd, RefusesWeightsThatItsTransformCannotHold) {
  Random random;
  TestLayer codes = RandomLayer(Dense({6, 3}, {6, 3}, 2, 3), kUint8Layer, random);
  codes.weight_zero_point = 0;
  const KernelInfo& integers = *KernelsNamed("winograd_output_4x4_fp32").front();
  std::ranges::fill(codes.weights, 227);
  CheckForced(integers, codes, ReferenceOutput(codes), random);
  codes.weights[7] = 228;
  EXPECT_TRUE(FailsWith(Create(codes, {.kernel = integers.name}), "weights as large"));

  TestLayer floats = RandomLayer(Dense({6, 3}, {6, 3}, 2, 3), kFloatLayer, random);
  floats.weights[7] = INFINITY;
  const char* name = KernelsNamed("winograd_output", "clamp").front()->name;
  EXPECT_TRUE(FailsWith(Create(floats, {.kernel = name}), "weights as large"));
}

TEST(Winograd, CanBeForcedByItsInputKernel) {
  Random random;
  for (const KernelInfo* kernel : KernelsNamed("winograd_input", "codes")) {
    const TestLayer layer = RandomLayer(Dense(Same(5, 3), Same(6, 3), 33, 4), kInt8Layer, random);
    CheckForced(*kernel, layer, ReferenceOutput(layer), random);
  }
}

TEST(SideBySide, RunsLayersWithFewOutputChannels) {
  Random random;
  const LayerTypes types[] = {kInt8Layer, kUint8Layer, kInt16Layer, kFloatLayer};
  for (size_t turn = 0; turn < 24; ++turn) {
    const Axis height = RandomAxis(random.Int(1, 3), random);
    const Axis width = Same(random.Pick<size_t>({64, 75}), random.Int(9, 20), random.Int(1, 2));
    const size_t inputs = random.Int(1, 5);
    TestLayer layer =
        RandomLayer(Dense(height, width, inputs, 1 + turn % 3), types[turn % 4], random);
    layer.int32_bias = false;
    const LayerParams given(layer);
    KernelChoice choice = AnyChoice(random);
    choice.requantization = kAllModes[turn / 8];
    Result<ConvolutionWeights> weights =
        PackConvolutionWeights(given.params, layer.input_size(), choice);
    ASSERT_TRUE(IsOk(weights));
    const ConvolutionGeometry geometry = {.output_width = width.output()};
    weights->packed = *PackSideBySide(MakeProblem(given.params, choice.requantization)->problem,
                                      geometry, choice);
    const StepResult step = PlanConvolution(*weights, layer.input_size());
    ASSERT_TRUE(IsOk(step));
    const Expected expected = ReferenceOutput(layer, choice.requantization);
    EXPECT_TRUE(Matches(RunEveryWay(**step, layer, expected.size(), random), expected)) << turn;
  }
}

TEST(PlaneDepthwise, RunsAnyWindow) {
  Random random;
  for (const auto& [method, types] : {std::pair("float32", kFloatLayer), {"int16", kInt16Layer}}) {
    for (const KernelInfo* kernel : KernelsNamed("dwplane", method)) {
      for (int turn = 0; turn < 20; ++turn) {
        const Axis height = RandomAxis(random.Int(1, 7), random);
        const Axis width = RandomAxis(random.Int(1, 7), random);
        const size_t channels = random.Pick<size_t>({1, 3, 8, 17});
        const TestLayer layer = RandomLayer(
            Depthwise(height, width, channels, random.Pick<size_t>({1, 1, 3, 16})), types, random);
        CheckForced(*kernel, layer, ReferenceOutput(layer), random);
      }
    }
  }
}

TEST(RowDepthwise, RunsDepthMultipliers) {
  Random random;
  for (const KernelInfo* kernel : KernelsNamed("dwrows_3x3s2")) {
    for (const auto& [channels, multiplier] : {std::pair<size_t, size_t>{1, 3}, {2, 19}, {11, 6}}) {
      const TestLayer layer =
          RandomLayer(Depthwise(Same(7, 3, 2), Same(6, 3, 2), channels, multiplier),
                      kernel->requantizes ? kUint8Layer : kFloatLayer, random);
      CheckForced(*kernel, layer, ReferenceOutput(layer, ModeOf(*kernel)), random);
    }
  }
}

// Whether a layer takes this algorithm depends on the CPU's tiles, so its bytes must be the
// kernels'.
TEST(PlainConvolution, MatchesTheReference) {
  Random random;
  for (size_t turn = 0; turn < 36; ++turn) {
    const Axis height = RandomAxis(random.Int(1, 3), random),
               width = RandomAxis(random.Int(1, 3), random);
    const ConvolutionShape shape =
        turn % 5 < 2 ? Depthwise(height, width, 3, 2)
                     : Grouped(height, width, 2, random.Pick<size_t>({3, 139}), 2);
    const LayerTypes types[] = {kInt8Layer, kUint8Layer, kInt16Layer, kFloatLayer};
    const TestLayer layer = RandomLayer(shape, types[turn % 4], random);
    const KernelChoice choice = {.requantization = kAllModes[turn % 3]};
    const LayerParams given(layer);
    Result<ConvolutionWeights> weights =
        PackConvolutionWeights(given.params, layer.input_size(), choice);
    ASSERT_TRUE(IsOk(weights));
    weights->flip = nullptr;
    weights->packed = *PackPlainConvolution(
        MakeProblem(given.params, choice.requantization)->problem, {}, choice);
    const StepResult step = PlanConvolution(*weights, layer.input_size());
    ASSERT_TRUE(IsOk(step));
    const Expected expected = ReferenceOutput(layer, choice.requantization);
    EXPECT_TRUE(Matches(RunEveryWay(**step, layer, expected.size(), random), expected)) << turn;
  }
}

TEST(ConvolutionAlgorithms, AreChosenByCost) {
  struct Row {
    Isa isa;
    ConvolutionShape shape;
    LayerTypes types;
    const char* kernel;
  };
  Random random;
  for (const Row& row : {
           Row{Isa::kScalar, Dense(Same(28, 3), Same(28, 3), 32, 32), kFloatLayer,
               "winograd_output_4x4"},
           Row{Isa::kAvx2, Dense(Same(28, 3), Same(28, 3), 64, 64), kInt8Layer,
               "winograd_output_4x4"},
           Row{Isa::kAvx2, Dense(Same(28, 3), Same(28, 3), 3, 16), kFloatLayer, "f32_gemm"},
           Row{Isa::kAvx2, Dense({3, 3}, {3, 3}, 64, 64), kFloatLayer, "f32_gemm"},
           Row{Isa::kAvx2, Depthwise(Same(14, 3), Same(14, 3), 96), kInt8Layer, "qs8_dwrows"},
           Row{Isa::kAvx2, Depthwise(Same(14, 3), Same(14, 3), 96), kFloatLayer, "f32_dwrows"},
           Row{Isa::kSse2, Depthwise(Same(14, 3), Same(14, 3), 96), kInt8Layer, "qs8_dwconv"},
           Row{Isa::kAvx2, Depthwise(Same(14, 7), Same(14, 7), 96), kFloatLayer, "dwplane"},
           Row{Isa::kAvx2, Depthwise(Same(49, 10, 2), Same(40, 8, 2), 1, 8), kInt8Layer,
               "qs8_gemm"},
           Row{Isa::kNeon, Depthwise(Same(14, 3), Same(14, 3), 96), kInt8Layer, "qs8_dwrows"},
           Row{Isa::kWasmsimd, Depthwise(Same(14, 5), Same(14, 5), 96), kInt8Layer, "qs8_dwconv"},
       }) {
    if ((Describe(row.isa).closure & ~kBuiltIsas) != 0) continue;
    const TestLayer layer = RandomLayer(row.shape, row.types, random);
    const Result<ConvolutionWeights> weights =
        PackConvolutionWeights(LayerParams(layer).params, layer.input_size(), {Cpu::With(row.isa)});
    ASSERT_TRUE(IsOk(weights));
    const std::string name = (*PlanConvolution(*weights, layer.input_size()))->kernel()->name;
    EXPECT_TRUE(name.starts_with(row.kernel)) << name << ", not " << row.kernel;
  }
}

}  // namespace
}  // namespace kernsmith::testing
