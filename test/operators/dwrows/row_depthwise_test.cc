#include "src/operators/dwrows/row_depthwise.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/configs/qs8_dwrows_config.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/convolution/convolution.h"
#include "test/reference/requantize/requantize.h"

namespace kernsmith::testing {
namespace {

using reference::ConvolutionShape;

// Narrower than any tile, a tile exactly, and with tails that do and do not overlap the body.
constexpr size_t kChannelCounts[] = {1, 3, 7, 8, 13, 16, 24, 32, 42, 48, 96, 115, 144};

ConvolutionShape RandomShape(size_t channels, Random& random) {
  const auto window = random.Pick<size_t>({3, 3, 5});
  const auto stride = random.Int<size_t>(1, 2);
  const auto axis = [&](size_t longest) {
    reference::Axis result = {.input = random.Int<size_t>(1, longest),
                              .window = window,
                              .stride = stride,
                              .pad_before = random.Pick<size_t>({0, 1, 2, 7}),
                              .pad_after = random.Pick<size_t>({0, 1, 2, 7})};
    while (result.pad_before + result.input + result.pad_after < window) ++result.pad_after;
    return result;
  };
  return {.height = axis(12), .width = axis(5), .groups = channels, .depthwise = true};
}

ConvolutionProblem ProblemOf(const ConvolutionShape& shape, Arithmetic arithmetic) {
  return {.arithmetic = arithmetic,
          .depthwise = true,
          .input_channels = shape.groups,
          .output_channels = shape.groups,
          .window_height = shape.height.window,
          .window_width = shape.width.window,
          .stride_height = shape.height.stride,
          .stride_width = shape.width.stride};
}

ConvolutionGeometry GeometryOf(const ConvolutionShape& shape) {
  return {shape.height.input,   shape.width.input,       shape.height.output(),
          shape.width.output(), shape.height.pad_before, shape.width.pad_before};
}

// Runs random bands of rows, split by channels where the plan allows. Each band's input and output
// are buffers of their own, so reading a row that the band does not need is a fault.
template <class T>
std::vector<T> RunInTiles(const PackedConvolution& packed, const ConvolutionShape& shape,
                          const std::vector<T>& image, Random& random) {
  const auto plan = *packed.Plan(GeometryOf(shape));
  const ConvolutionPlan::Traits traits = plan->traits();
  const reference::Axis& height = shape.height;
  const size_t input_row = shape.width.input * shape.groups;
  const auto image_row = [&](size_t padded) {
    return std::clamp(padded, height.pad_before, height.pad_before + height.input) -
           height.pad_before;
  };
  std::vector<T> result;
  for (size_t y = 0, end = 0; y < height.output(); y = end) {
    end = std::min(y + random.Pick<size_t>({1, 2, 5, 30}), height.output());
    const size_t first = image_row(y * height.stride);
    const size_t last = image_row((end - 1) * height.stride + height.window);
    const Guard guard = random.Pick({Guard::kBefore, Guard::kAfter});
    const GuardedBuffer<T> input(
        {image.data() + first * input_row, image.data() + last * input_row}, guard);
    const GuardedBuffer<T> output((end - y) * shape.width.output() * shape.groups, guard);
    const GuardedBuffer<uint8_t> scratch(RoundUp(traits.scratch_bytes, 64), Guard::kAfter);
    const size_t step =
        traits.channel_step == 0 ? shape.groups : traits.channel_step * random.Int<size_t>(1, 3);
    for (size_t channel = 0; channel < shape.groups; channel += step) {
      plan->Run({input.data(), first, output.data(), y, end, channel,
                 std::min(channel + step, shape.groups), scratch.data()});
    }
    result.insert(result.end(), output.begin(), output.end());
  }
  return result;
}

// A tiny cache makes the plan cut tiles into bands of its own.
KernelChoice ChoiceFor(Isa isa, Random& random) {
  KernelChoice choice = {.cpu = TestCpu().CappedAt(isa)};
  choice.cpu.l1_bytes = random.Pick<size_t>({64, 32768});
  return choice;
}

struct QuantizedLayer {
  QuantizedLayer(const ConvolutionShape& shape, Random& random)
      : weights(random.Ints<int8_t>(shape.weight_size(), -128, 127)),
        bias(random.Ints(shape.groups, -9000, 9000)),
        problem(ProblemOf(shape, Arithmetic::kQuantized)) {
    for (const float scale : random.Floats(shape.groups, 0.001F, 0.003F)) {
      scales.push_back({scale, scale});
    }
    problem.weights = weights.data();
    problem.bias = bias.data();
    problem.scales = scales;
    problem.weight_zero_point = random.Pick({0, -128, 30});
    problem.input = {DataType::kInt8, 1, random.Pick({-128, 0, 77})};
    const DataType type = random.Pick({DataType::kInt8, DataType::kUint8});
    problem.output_codes = FullRange(type);
    problem.output = {type, 1, problem.output_codes.min + random.Pick({0, 100})};
  }

  std::vector<int8_t> weights;
  std::vector<int32_t> bias;
  std::vector<ChannelScale> scales;
  ConvolutionProblem problem;
};

void CheckQuantized(const KernelChoice& choice, size_t channels, Random& random) {
  const ConvolutionShape shape = RandomShape(channels, random);
  const QuantizedLayer layer(shape, random);
  const ConvolutionProblem& problem = layer.problem;
  const auto packed = *PackRowDepthwise(problem, GeometryOf(shape), choice);
  ASSERT_NE(packed, nullptr);

  const std::vector<int32_t> codes = random.Ints(shape.input_size(), -128, 127);
  std::vector<uint8_t> input, expected;
  for (const int32_t code : codes)
    input.push_back(code + 128 + FullRange(packed->input_type()).min);
  for (const int32_t sum : reference::ConvolveCodes(shape, codes, problem.input.zero_point,
                                                    {layer.weights.begin(), layer.weights.end()},
                                                    problem.weight_zero_point, layer.bias)) {
    expected.push_back(reference::RequantizeToCode(
        sum, layer.scales[expected.size() % channels], choice.requantization,
        problem.output.zero_point, problem.output_codes.min, problem.output_codes.max));
  }
  ASSERT_TRUE(SameElements(RunInTiles(*packed, shape, input, random), expected));
}

// In small integers, which are exact.
void CheckFloat(const KernelChoice& choice, size_t channels, Random& random) {
  const auto integers = [&](size_t count) {
    const std::vector<int16_t> values = random.Ints<int16_t>(count, -5, 5);
    return std::vector<float>(values.begin(), values.end());
  };
  const ConvolutionShape shape = RandomShape(channels, random);
  const std::vector<float> input = integers(shape.input_size());
  const std::vector<float> weights = integers(shape.weight_size()), bias = integers(channels);
  ConvolutionProblem problem = ProblemOf(shape, Arithmetic::kFloat);
  problem.weights = weights.data();
  problem.bias = bias.data();
  problem.output_range = {-40, 50};
  const auto packed = *PackRowDepthwise(problem, GeometryOf(shape), choice);
  ASSERT_NE(packed, nullptr);

  std::vector<float> expected;
  for (const auto& sum : reference::ConvolveFloats(shape, input, weights, bias)) {
    expected.push_back(std::clamp(static_cast<float>(sum.value), -40.0F, 50.0F));
  }
  ASSERT_TRUE(SameElements(RunInTiles(*packed, shape, input, random), expected));
}

TEST(RowDepthwise, MatchesTheReferenceInAnyTiles) {
  Random random;
  for (const Isa isa : TestIsas()) {
    for (const size_t channels : kChannelCounts) {
      SCOPED_TRACE(std::string(Describe(isa).name) + ", channels " + std::to_string(channels));
      KernelChoice choice = ChoiceFor(isa, random);
      ASSERT_NO_FATAL_FAILURE(CheckFloat(choice, channels, random));
      for (const auto mode :
           {Requantization::kFp32, Requantization::kRndnu, Requantization::kTflite}) {
        choice.requantization = mode;
        ASSERT_NO_FATAL_FAILURE(CheckQuantized(choice, channels, random));
      }
    }
  }
}

class RowSelection : public ::testing::Test {
 protected:
  // The plan's traits for a 3x3 layer; no kernel if the algorithm declines.
  template <class Change>
  ConvolutionPlan::Traits TraitsOf(size_t channels, const KernelChoice& choice, Change change) {
    const reference::Axis axis = {.input = 9, .window = 3};
    const ConvolutionShape shape = {
        .height = axis, .width = axis, .groups = channels, .depthwise = true};
    QuantizedLayer layer(shape, random_);
    change(layer.problem);
    const auto packed = *PackRowDepthwise(layer.problem, GeometryOf(shape), choice);
    return packed ? (*packed->Plan(GeometryOf(shape)))->traits() : ConvolutionPlan::Traits{};
  }

  ConvolutionPlan::Traits TraitsOf(size_t channels, const KernelChoice& choice) {
    return TraitsOf(channels, choice, [](ConvolutionProblem&) {});
  }

 private:
  Random random_;
};

TEST_F(RowSelection, DeclinesOtherLayers) {
  using Change = void (*)(ConvolutionProblem&);
  EXPECT_NE(TraitsOf(8, {}).kernel, nullptr);
  for (const Change change : std::initializer_list<Change>{
           [](ConvolutionProblem& p) { p.depthwise = false; },

           [](ConvolutionProblem& p) { p.window_width = 1; },
           [](ConvolutionProblem& p) { p.window_width = p.window_height = 2; },
           [](ConvolutionProblem& p) { p.stride_width = 2; },
           [](ConvolutionProblem& p) { p.stride_width = p.stride_height = 3; },
           [](ConvolutionProblem& p) { p.dilation_height = 2; },
           [](ConvolutionProblem& p) { p.dilation_width = 2; }}) {
    EXPECT_EQ(TraitsOf(8, {}, change).kernel, nullptr);
  }
}

TEST_F(RowSelection, TakesAForcedKernel) {
  const KernelInfo* scalar = &SelectQs8DwrowsKernel({}, 3, 1)->info;
  EXPECT_EQ(TraitsOf(64, {.cpu = TestCpu(), .forced = scalar}).kernel, scalar);
}

TEST_F(RowSelection, KeepsOverlappingBlocksOnOneThread) {
  EXPECT_EQ(TraitsOf(12, {}).channel_step, 4U);
  EXPECT_EQ(TraitsOf(13, {}).channel_step, 0U);
  EXPECT_EQ(TraitsOf(3, {}).channel_step, 0U);
}

TEST_F(RowSelection, FillsEveryLane) {
  const KernelChoice choice = {.cpu = Cpu::With(Isa::kAvx512vnni)};
  if (SelectQs8DwrowsKernel(choice, 3, 1)->info.isa != Isa::kAvx512vnni) {
    GTEST_SKIP() << "this build has no AVX-512 VNNI kernels";
  }
  EXPECT_STREQ(TraitsOf(8, choice).kernel->name, "qs8_dwrows_3x3s1_8r8c_fp32_avx512vnni_dot");
  EXPECT_STREQ(TraitsOf(32, choice).kernel->name, "qs8_dwrows_3x3s1_2r32c_fp32_avx512vnni_dot");
  // The tails of 32 and 16 channels take two and four rows.
  EXPECT_EQ(TraitsOf(96, choice).row_step, 2U);
  EXPECT_EQ(TraitsOf(144, choice).row_step, 4U);
  EXPECT_EQ(TraitsOf(192, choice).row_step, 1U);
}

}  // namespace
}  // namespace kernsmith::testing
