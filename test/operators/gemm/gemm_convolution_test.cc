#include "src/operators/gemm/gemm_convolution.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "src/configs/qs8_gemm_config.h"
#include "src/generated/qs8_gemm.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/gemm/random_layer.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

using reference::Axis;
using reference::ConvolutionShape;

constexpr Arithmetic kArithmetics[] = {Arithmetic::kQuantized, Arithmetic::kFloat,
                                       Arithmetic::kHybrid};

ConvolutionGeometry GeometryOf(const ConvolutionShape& shape) {
  return {shape.height.input,   shape.width.input,       shape.height.output(),
          shape.width.output(), shape.height.pad_before, shape.width.pad_before};
}

Axis RandomAxis(Random& random) {
  Axis axis = {.window = random.Pick<size_t>({1, 1, 2, 3, 3, 5}),
               .stride = random.Pick<size_t>({1, 1, 2, 4}),
               .dilation = random.Pick<size_t>({1, 1, 1, 2, 9})};
  if (random.Int(0, 1) == 0) {
    axis.pad_before = random.Int<size_t>(0, axis.span());
    axis.pad_after = random.Int<size_t>(0, axis.span());
  }
  const size_t least = axis.span() - std::min(axis.span() - 1, axis.pad_before + axis.pad_after);
  axis.input = least + random.Int<size_t>(0, 6);
  return axis;
}

// Runs output rows [begin, end) with only the input rows that they may touch within reach.
void RunRows(const ConvolutionPlan& plan, const Axis& height, bool whole_image,
             const std::vector<uint8_t>& input, ConvolutionTile tile, size_t channels,
             Guard guard) {
  const auto input_row = [&](size_t padded) {
    return std::min(padded - std::min(padded, height.pad_before), height.input);
  };
  const size_t first = whole_image ? 0 : input_row(tile.row_begin * height.stride);
  const size_t last =
      whole_image ? height.input : input_row((tile.row_end - 1) * height.stride + height.span());
  const size_t row_bytes = input.size() / height.input;
  const GuardedBuffer<uint8_t> rows(
      {input.data() + first * row_bytes, input.data() + last * row_bytes}, guard);
  const GuardedBuffer<uint8_t> scratch(plan.traits().scratch_bytes, guard);
  tile.input = rows.data();
  tile.first_input_row = first;
  tile.scratch = scratch.data();
  const size_t step = plan.traits().channel_step;
  for (; tile.channel_begin < channels; tile.channel_begin = tile.channel_end) {
    tile.channel_end = step == 0 || guard == Guard::kAfter
                           ? channels
                           : std::min(tile.channel_begin + step, channels);
    plan.Run(tile);
  }
}

// Packs for `expected`, then runs `shape` whole, and again in pieces.
void Check(Random& random, const KernelChoice& choice, Arithmetic arithmetic,
           const ConvolutionShape& shape, const ConvolutionGeometry& expected) {
  const RandomLayer layer(random, shape, arithmetic, GemmInputType(choice), choice.requantization,
                          random.Int(0, 1) == 0);
  const auto packed = PackGemmConvolution(layer.problem(), expected, choice);
  ASSERT_TRUE(IsOk(packed));
  const auto plan = (*packed)->Plan(GeometryOf(shape));
  ASSERT_TRUE(IsOk(plan));
  const std::vector<uint8_t> input = layer.InputBytes((*packed)->input_type());
  const size_t rows = shape.height.output();
  const size_t row_bytes = shape.output_size() / rows * layer.output_bytes();
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<uint8_t> output(rows * row_bytes, guard);
    for (size_t begin = 0, end = 0; begin < rows; begin = end) {
      end = guard == Guard::kAfter ? rows : random.Int(begin + 1, rows);
      RunRows(**plan, shape.height, arithmetic == Arithmetic::kHybrid, input,
              {.output = output.data() + begin * row_bytes, .row_begin = begin, .row_end = end},
              shape.output_channels(), guard);
    }
    ASSERT_TRUE(layer.Matches(output.data(), shape.output_channels()))
        << (*plan)->traits().kernel->name;
  }
}

// Checks `count` layers of each arithmetic on each ISA.
template <class MakeShape>
void CheckEverywhere(int count, bool tiny_caches, MakeShape make_shape) {
  Random random;
  for (const Isa isa : TestIsas()) {
    KernelChoice choice = {.cpu = TestCpu().CappedAt(isa)};
    if (tiny_caches) choice.cpu.l1_bytes = choice.cpu.l2_bytes = 256;
    for (int i = 0; i < 3 * count; ++i) {
      choice.requantization =
          random.Pick({Requantization::kFp32, Requantization::kRndnu, Requantization::kTflite});
      const ConvolutionShape shape = make_shape(random);
      const ConvolutionGeometry expected =
          random.Int(0, 3) == 0 ? ConvolutionGeometry{} : GeometryOf(shape);
      ASSERT_NO_FATAL_FAILURE(Check(random, choice, kArithmetics[i % 3], shape, expected))
          << "layer " << i;
    }
  }
}

ConvolutionShape AnyWindow(Random& random) {
  return {.height = RandomAxis(random),
          .width = RandomAxis(random),
          .groups = random.Pick<size_t>({1, 1, 1, 2, 3}),
          .group_inputs = random.Pick<size_t>({1, 2, 3, 4, 9}),
          .group_outputs = random.Pick<size_t>({1, 3, 8, 17})};
}

ConvolutionShape Pointwise(Random& random) {
  return {.height = {.input = random.Int<size_t>(1, 7)},
          .width = {.input = random.Int<size_t>(1, 7)},
          .group_inputs = random.Int<size_t>(1, 24),
          .group_outputs = random.Int<size_t>(1, 100)};
}

TEST(GemmConvolution, AnyWindowStrideDilationPaddingAndGroups) {
  CheckEverywhere(20, false, AnyWindow);
}

TEST(GemmConvolution, PointwiseLayers) { CheckEverywhere(6, false, Pointwise); }

TEST(GemmConvolution, ManyBandsAndBlocks) {
  CheckEverywhere(6, true, AnyWindow);
  CheckEverywhere(4, true, Pointwise);
}

TEST(GemmConvolution, ScratchDoesNotGrowWithTheDistanceBetweenTaps) {
  const Axis sparse = {
      .input = 3, .window = 3, .dilation = 1000000, .pad_before = 1000000, .pad_after = 1000000};
  const ConvolutionShape shape = {.height = sparse, .width = sparse, .group_inputs = 4};
  Random random;
  const KernelChoice choice = {.cpu = TestCpu()};
  Check(random, choice, Arithmetic::kQuantized, shape, GeometryOf(shape));
  const RandomLayer layer(random, shape, Arithmetic::kFloat, {}, {}, false);
  const auto packed = PackGemmConvolution(layer.problem(), GeometryOf(shape), choice);
  ASSERT_TRUE(IsOk(packed));
  EXPECT_LT((*(*packed)->Plan(GeometryOf(shape)))->traits().scratch_bytes, 2000U);
}

// A step that backs up reads some inputs twice, and one that read on would reach the next pixel.
TEST(GemmConvolution, AnInfiniteInputStaysInfiniteAndInItsPixel) {
  constexpr size_t kPixels = 16;
  constexpr size_t kOutputs = 8;
  const std::vector<float> ones(kPixels * kOutputs * 3, 1);
  const ConvolutionGeometry geometry = {.input_height = kPixels, .output_height = kPixels};
  for (const size_t inputs : {1, 3}) {
    const auto packed = PackGemmConvolution({.arithmetic = Arithmetic::kFloat,
                                             .input_channels = inputs,
                                             .output_channels = kOutputs,
                                             .weights = ones.data(),
                                             .bias = ones.data(),
                                             .output_range = {-INFINITY, INFINITY}},
                                            geometry, {.cpu = TestCpu()});
    ASSERT_TRUE(IsOk(packed));
    const auto plan = (*packed)->Plan(geometry);
    ASSERT_TRUE(IsOk(plan));
    std::vector<float> input = ones;
    std::fill_n(input.data() + inputs, inputs, INFINITY);
    std::vector<float> expected(kPixels * kOutputs, static_cast<float>(inputs + 1));
    std::fill_n(expected.data() + kOutputs, kOutputs, INFINITY);
    std::vector<float> output(expected.size());
    (*plan)->Run({.input = input.data(),
                  .output = output.data(),
                  .row_end = kPixels,
                  .channel_end = kOutputs});
    EXPECT_EQ(output, expected) << (*plan)->traits().kernel->name;
  }
}

TEST(GemmConvolution, DeclinesDepthwiseLayers) {
  const auto packed = PackGemmConvolution({.depthwise = true}, {}, {});
  ASSERT_TRUE(IsOk(packed));
  EXPECT_EQ(*packed, nullptr);
}

TEST(GemmSelection, TakesAForcedKernel) {
  for (const KernelInfo* forced : ShippedQs8GemmKernels()) {
    const KernelChoice choice = {
        .cpu = Cpu::With(forced->isa), .requantization = forced->requantization, .forced = forced};
    EXPECT_EQ(&SelectQs8GemmKernel(choice, kLargeGemm).info, forced);
  }
}

TEST(GemmSelection, EveryShapeReadsOneTypeAndVectorIsasAvoidScalarCode) {
  for (const KernelInfo* best : ShippedQs8GemmKernels()) {
    const KernelChoice choice = {.cpu = Cpu::With(best->isa),
                                 .requantization = best->requantization};
    for (const size_t rows : {1, 49, 12544}) {
      for (const size_t columns : {8, 24, 1001}) {
        const auto& kernel = SelectQs8GemmKernel(choice, {rows, columns, {1, 32}});
        EXPECT_TRUE(choice.Allows(kernel.info));
        EXPECT_EQ(kernel.tile.input, GemmInputType(choice)) << kernel.info.name;
        EXPECT_EQ(kernel.info.isa == Isa::kScalar, best->isa == Isa::kScalar) << best->name;
      }
    }
  }
}

}  // namespace
}  // namespace kernsmith::testing
