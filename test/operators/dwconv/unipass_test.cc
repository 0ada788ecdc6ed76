// The unipass algorithm below the front end: every variant forced in turn, tiles, and selection.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "src/base/buffer.h"
#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/configs/f32_dwconv_config.h"
#include "src/configs/qs8_dwconv_config.h"
#include "src/kernels/kernel_list.h"
#include "src/operators/dwconv/unipass_depthwise.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/convolution/convolution.h"
#include "test/reference/requantize/requantize.h"

namespace kernsmith::testing {
namespace {

using reference::Axis;
using reference::ConvolutionShape;

constexpr Requantization kModes[] = {Requantization::kFp32, Requantization::kRndnu,
                                     Requantization::kTflite};
constexpr CodeRange kSymmetric = {-127, 127};

template <class Kernel>
std::vector<const Kernel*> AllVariants() {
  std::vector<const Kernel*> kernels;
  for (const KernelList family : AllKernels()) {
    for (const KernelInfo* info : family) {
      if (const auto* kernel = KernelCast<Kernel>(info)) kernels.push_back(kernel);
    }
  }
  return kernels;
}

ConvolutionShape Depthwise(Axis height, Axis width, size_t channels, size_t multiplier = 1) {
  return {1, height, width, channels, 1, multiplier, true};
}

// Windows of at most nine taps, which every variant holds. Axes are {input, window, stride,
// dilation, before, after}.
std::vector<ConvolutionShape> ShapesForTile(size_t tile) {
  return {
      Depthwise({4, 3, 1, 1, 1, 1}, {3, 3, 1, 1, 1, 1}, tile + 1),  // The last tile moves back.
      Depthwise({2, 3, 2, 1, 4, 1}, {3, 3, 2, 1, 0, 1}, RoundUp(65, tile)),  // Channels split.
      Depthwise({6, 2, 1, 2, 1, 0}, {4, 2, 1, 2, 0, 4}, 3),                  // Narrow, few taps.
      Depthwise({5, 3, 2, 1, 1, 1}, {3, 3, 1, 1, 1, 1}, tile / 3 + 1, 3),
  };
}

ConvolutionProblem ProblemOf(const ConvolutionShape& shape) {
  return {.depthwise = true,
          .input_channels = shape.input_channels(),
          .output_channels = shape.output_channels(),
          .window_height = shape.height.window,
          .window_width = shape.width.window,
          .stride_height = shape.height.stride,
          .stride_width = shape.width.stride,
          .dilation_height = shape.height.dilation,
          .dilation_width = shape.width.dilation};
}

// Runs the layer in the smallest tiles that the plan allows but two rows high. Each gets just the
// input rows that it may touch and just the scratch that was asked for, against unmapped pages.
template <class T>
void RunInTiles(const ConvolutionProblem& problem, const ConvolutionShape& shape,
                const KernelInfo& kernel, const std::vector<T>& input, std::vector<T>& output) {
  const Axis& height = shape.height;
  const ConvolutionGeometry geometry = {height.input,      shape.width.input,
                                        height.output(),   shape.width.output(),
                                        height.pad_before, shape.width.pad_before};
  const auto packed =
      PackUnipassDepthwise(problem, geometry, {TestCpu(), kernel.requantization, &kernel});
  ASSERT_TRUE(IsOk(packed));
  const auto plan = (*packed)->Plan(geometry);
  ASSERT_TRUE(IsOk(plan));
  const ConvolutionPlan::Traits traits = (*plan)->traits();
  ASSERT_EQ(traits.kernel, &kernel);

  const size_t channels = shape.output_channels();
  const size_t step = traits.channel_step == 0 ? channels : traits.channel_step;
  const size_t input_row = shape.width.input * shape.input_channels();
  const auto nearest_row = [&](size_t padded) {
    return std::min(padded - std::min(padded, height.pad_before), height.input);
  };
  const GuardedBuffer<T> result(shape.output_size(), Guard::kAfter);
  const GuardedBuffer<uint8_t> scratch(RoundUp(traits.scratch_bytes, kCacheLineBytes),
                                       Guard::kAfter);
  for (size_t y = 0; y < height.output(); y += 2) {
    const size_t y_end = std::min(y + 2, height.output());
    const size_t first = nearest_row(y * height.stride);
    const size_t end = nearest_row((y_end - 1) * height.stride + height.span());
    const GuardedBuffer<T> band({input.data() + first * input_row, input.data() + end * input_row},
                                kBothGuards[y / 2 % 2]);
    for (size_t c = 0; c < channels; c += step) {
      std::memset(scratch.data(), 0xFF, scratch.size());
      (*plan)->Run({band.data(), first, result.data() + y * shape.width.output() * channels, y,
                    y_end, c, std::min(c + step, channels), scratch.data()});
    }
  }
  output = result.ToVector();
}

TEST(UnipassDepthwise, EveryInt8VariantRunsEveryKindOfLayer) {
  Random random;
  for (const Qs8DwconvKernel* kernel : AllVariants<Qs8DwconvKernel>()) {
    if (!TestCpu().Has(kernel->info.isa)) continue;
    for (const ConvolutionShape& shape : ShapesForTile(kernel->channel_tile)) {
      const CodeRange codes = FullRange(kernel->input_type);
      const std::vector<int32_t> input = random.Ints(shape.input_size(), codes.min, codes.max);
      const std::vector<int8_t> weights = random.Ints<int8_t>(shape.weight_size(), -120, 127);
      const std::vector<int32_t> bias = random.Ints(shape.output_channels(), -9999, 9999);
      std::vector<ChannelScale> scales;
      for (const float scale : random.Floats(bias.size(), 0.001f, 0.004f)) {
        scales.push_back({scale, scale});
      }
      ConvolutionProblem problem = ProblemOf(shape);
      problem.weights = weights.data();
      problem.bias = bias.data();
      problem.input = {kernel->input_type, 1, random.Int(codes.min, codes.max)};
      problem.output = {DataType::kUint8, 1, 120};
      problem.output_codes = {3, 250};
      problem.weight_zero_point = 7;
      problem.scales = scales;

      std::vector<int32_t> expected = reference::ConvolveCodes(
          shape, input, problem.input.zero_point, {weights.begin(), weights.end()}, 7, bias);
      for (size_t i = 0; i < expected.size(); ++i) {
        expected[i] = reference::RequantizeToCode(expected[i], scales[i % scales.size()],
                                                  kernel->info.requantization, 120, 3, 250);
      }
      std::vector<uint8_t> output;
      RunInTiles<uint8_t>(problem, shape, kernel->info, {input.begin(), input.end()}, output);
      ASSERT_TRUE(SameElements(output, expected)) << kernel->info.name << ", " << bias.size();
    }
  }
}

TEST(UnipassDepthwise, EveryFloatVariantRunsEveryKindOfLayer) {
  Random random;
  const auto whole_numbers = [&](size_t count) {  // So that the results are exact.
    const std::vector<int8_t> values = random.Ints<int8_t>(count, -9, 9);
    return std::vector<float>(values.begin(), values.end());
  };
  for (const F32DwconvKernel* kernel : AllVariants<F32DwconvKernel>()) {
    if (!TestCpu().Has(kernel->info.isa)) continue;
    for (const ConvolutionShape& shape : ShapesForTile(kernel->channel_tile)) {
      const std::vector<float> input = whole_numbers(shape.input_size());
      const std::vector<float> weights = whole_numbers(shape.weight_size());
      const std::vector<float> bias = whole_numbers(shape.output_channels());
      ConvolutionProblem problem = ProblemOf(shape);
      problem.arithmetic = Arithmetic::kFloat;
      problem.weights = weights.data();
      problem.bias = bias.data();
      problem.output_range = {-90, 99};

      std::vector<double> expected;
      for (const auto& sum : reference::ConvolveFloats(shape, input, weights, bias)) {
        expected.push_back(std::clamp(sum.value, -90.0, 99.0));
      }
      std::vector<float> output;
      RunInTiles(problem, shape, kernel->info, input, output);
      ASSERT_TRUE(SameElements(output, expected)) << kernel->info.name << ", " << bias.size();
    }
  }
}

bool AddsIn16Bits(const KernelInfo& kernel) {
  return std::strstr(kernel.method, "add16") != nullptr ||
         std::strstr(kernel.method, "mla8") != nullptr;
}

// Packing runs no kernel, so this covers ISAs that the CPU lacks too.
TEST(UnipassDepthwise, ForcingAdd16OrMla8OnMinus128IsAnErrorThatSaysWhy) {
  std::vector<int8_t> weights(9, 5);
  weights.back() = -128;
  const int32_t bias = 0;
  const ChannelScale scale = {1, 1};
  ConvolutionProblem problem = ProblemOf(Depthwise({3, 3}, {3, 3}, 1));
  problem.weights = weights.data();
  problem.bias = &bias;
  problem.input = problem.output = {DataType::kInt8, 1, 0};
  problem.scales = {&scale, 1};
  for (const Qs8DwconvKernel* kernel : AllVariants<Qs8DwconvKernel>()) {
    const KernelInfo& info = kernel->info;
    const auto packed =
        PackUnipassDepthwise(problem, {3, 3}, {Cpu::With(info.isa), info.requantization, &info});
    if (AddsIn16Bits(info)) {
      EXPECT_TRUE(FailsWith(packed, info.name));
      EXPECT_TRUE(FailsWith(packed, "16 bits, which -128 can overflow"));
    } else {
      EXPECT_TRUE(IsOk(packed));
    }
  }
}

// An invented CPU for each ISA of this build, in each mode.
std::vector<KernelChoice> EveryChoice() {
  std::vector<KernelChoice> choices;
  for (const IsaInfo& isa : kIsas) {
    if ((isa.closure & ~kBuiltIsas) != 0) continue;
    for (const Requantization mode : kModes) choices.push_back({Cpu::With(isa.isa), mode});
  }
  return choices;
}

TEST(UnipassSelection, AlwaysFindsAVectorKernelThatTakesTheWeights) {
  for (const KernelChoice& choice : EveryChoice()) {
    const Cpu& cpu = choice.cpu;
    const bool has_vectors = cpu.Has(Isa::kSse2) || cpu.Has(Isa::kNeon) || cpu.Has(Isa::kWasmsimd);
    for (const size_t taps : {1, 9, 25, 80}) {
      for (const size_t channels : {1, 8, 24, 960}) {
        for (const CodeRange weights : {kSymmetric, {-128, 127}, {0, 255}, {-255, 0}}) {
          const Qs8DwconvKernel& kernel = **SelectQs8DwconvKernel(choice, taps, channels, weights);
          SCOPED_TRACE(kernel.info.name);
          EXPECT_TRUE(choice.Allows(kernel.info));
          EXPECT_EQ(kernel.lanes > 1, has_vectors);
          EXPECT_EQ(kernel.tile().TapsRead(taps), taps);
          EXPECT_LE(kernel.channel_tile, std::max<size_t>(channels, 8));
          EXPECT_FALSE(AddsIn16Bits(kernel.info) && weights.min != kSymmetric.min);
        }
        const F32DwconvKernel& kernel = SelectF32DwconvKernel(choice, taps, channels);
        EXPECT_EQ(kernel.info.isa != Isa::kScalar, has_vectors || cpu.Has(Isa::kSse));
        EXPECT_EQ(kernel.tile().TapsRead(taps), taps);
      }
    }
  }
}

TEST(UnipassSelection, ChoosesByIsaWindowChannelsAndWeights) {
  struct Row {
    Isa isa;
    size_t taps;
    size_t channels;
    CodeRange weights;
    const char* kernel;
  };
  for (const Row& row : {
           Row{Isa::kScalar, 49, 96, kSymmetric, "np4c_fp32_scalar_imagic"},
           Row{Isa::kSse2, 9, 96, kSymmetric, "9p16c_fp32_sse2_dot16"},
           Row{Isa::kAvx, 25, 96, {-200, 55}, "25p16c_fp32_sse41_dot16"},
           Row{Isa::kAvx2, 49, 96, kSymmetric, "np16c_fp32_avx2_udot16"},
           Row{Isa::kAvx512vnni, 9, 96, {-128, 127}, "9p64c_fp32_avx512vnni_udot8"},
           Row{Isa::kAvx512vnni, 9, 96, {-200, 55}, "np32c_fp32_avx512skx_udot16"},
           Row{Isa::kAvx512vnni, 9, 24, kSymmetric, "9p16c_fp32_avx2_udot16"},
           Row{Isa::kNeon, 9, 96, kSymmetric, "9p16c_fp32_neon_mla8_ld128"},
           Row{Isa::kNeon, 9, 96, {-128, 127}, "9p16c_fp32_neon_mul16"},
           Row{Isa::kWasmsimd, 9, 8, kSymmetric, "np8c_fp32_wasmsimd_dot16"},
       }) {
    if ((Describe(row.isa).closure & ~kBuiltIsas) != 0) continue;
    const auto kernel =
        SelectQs8DwconvKernel({Cpu::With(row.isa)}, row.taps, row.channels, row.weights);
    EXPECT_EQ((*kernel)->info.name, std::string("qs8_dwconv_") + row.kernel);
  }
}

TEST(UnipassSelection, AForcedKernelIsPassedOverWhereItsTapsAreTooFew) {
  const Qs8DwconvKernel& nine = **SelectQs8DwconvKernel({HostCpu()}, 9, SIZE_MAX, kSymmetric);
  const KernelChoice choice = {.cpu = HostCpu(), .forced = &nine.info};
  EXPECT_EQ(*SelectQs8DwconvKernel(choice, 4, 1, kSymmetric), &nine);
  EXPECT_TRUE((*SelectQs8DwconvKernel(choice, 10, 64, kSymmetric))->tile().Holds(10));

  const F32DwconvKernel& float_nine = SelectF32DwconvKernel({HostCpu()}, 9, SIZE_MAX);
  const KernelChoice float_choice = {.cpu = HostCpu(), .forced = &float_nine.info};
  EXPECT_EQ(&SelectF32DwconvKernel(float_choice, 4, 1), &float_nine);
  EXPECT_TRUE(SelectF32DwconvKernel(float_choice, 10, 64).tile().Holds(10));
}

}  // namespace
}  // namespace kernsmith::testing
