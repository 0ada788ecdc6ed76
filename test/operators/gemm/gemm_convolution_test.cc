#include "src/operators/gemm/gemm_convolution.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "src/generated/f32_gemm.h"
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
                                       Arithmetic::kInt16};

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
void RunRows(const ConvolutionPlan& plan, const Axis& height, const std::vector<uint8_t>& input,
             ConvolutionTile tile, size_t channels, Guard guard) {
  const auto input_row = [&](size_t padded) {
    return std::min(padded - std::min(padded, height.pad_before), height.input);
  };
  const size_t first = input_row(tile.row_begin * height.stride);
  const size_t last = input_row((tile.row_end - 1) * height.stride + height.span());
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
      RunRows(**plan, shape.height, input,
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
    for (int i = 0; i < 4 * count; ++i) {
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

ConvolutionGeometry Rows(size_t rows) { return {.input_height = rows, .output_height = rows}; }

// The outputs of a fully connected layer of floats, and its kernel's tile.
std::pair<std::vector<float>, GemmTile> RunFloats(const std::vector<float>& input,
                                                  const std::vector<float>& weights,
                                                  const std::vector<float>& bias,
                                                  const KernelChoice& choice) {
  const size_t depth = weights.size() / bias.size(), rows = input.size() / depth;
  const ConvolutionProblem problem = {.arithmetic = Arithmetic::kFloat,
                                      .input_channels = depth,
                                      .output_channels = bias.size(),
                                      .weights = weights.data(),
                                      .bias = bias.data(),
                                      .output_range = {-INFINITY, INFINITY}};
  const auto packed = PackGemmConvolution(problem, Rows(rows), choice);
  std::vector<float> output(rows * bias.size());
  (*(*packed)->Plan(Rows(rows)))
      ->Run({.input = input.data(),
             .output = output.data(),
             .row_end = rows,
             .channel_end = bias.size()});
  return {output, *SelectConvolutionKernel(problem, Rows(rows), choice).tile};
}

bool Fuses(const Cpu& cpu) {
  return cpu.Has(Isa::kFma3) || cpu.Has(Isa::kNeonfma) || cpu.Has(Isa::kRvv) ||
         (cpu.Has(Isa::kNeon) && sizeof(void*) == 8);
}

std::vector<float> SumInOrder(const std::vector<float>& input, const std::vector<float>& weights,
                              const std::vector<float>& bias, bool fuses) {
  const size_t depth = weights.size() / bias.size();
  std::vector<float> sums;
  for (size_t at = 0; at < input.size() / depth * bias.size(); ++at) {
    float sum = bias[at % bias.size()];
    for (size_t k = 0; k < depth; ++k) {
      const float x = input[at / bias.size() * depth + k],
                  w = weights[at % bias.size() * depth + k];
      sum = fuses ? std::fma(x, w, sum) : sum + x * w;
    }
    sums.push_back(sum);
  }
  return sums;
}

TEST(GemmConvolution, SumsFloatsInOrderWhateverTheTileAndTheBlocks) {
  constexpr size_t kDepth = 150;
  Random random;
  for (const Isa isa : TestIsas()) {
    for (const auto& [rows, columns] : {std::pair{1, 1}, {1, 70}, {8, 8}, {13, 24}}) {
      KernelChoice choice = {.cpu = TestCpu().CappedAt(isa)};
      if (random.Int(0, 1) == 0) choice.cpu.l2_bytes = 256;
      const auto input = random.Floats(rows * kDepth, -1, 1);
      const auto weights = random.Floats(columns * kDepth, -1, 1);
      const auto bias = random.Floats(columns, -1, 1);
      EXPECT_EQ(RunFloats(input, weights, bias, choice).first,
                SumInOrder(input, weights, bias, Fuses(choice.cpu)))
          << Describe(isa).name << ", " << rows << " by " << columns;
    }
  }
}

TEST(GemmConvolution, StoresFloatsNarrowOnlyWhereThatIsExact) {
  constexpr size_t kDepth = 40, kColumns = 128;
  const KernelChoice choice = {.cpu = TestCpu()};
  const bool can_narrow =
      std::ranges::any_of(Shipped<F32GemmKernel>(), [&](const KernelInfo* info) {
        return choice.Allows(*info) && KernelCast<F32GemmKernel>(info)->tile.widens_right;
      });
  Random random;
  const auto input = random.Floats(kDepth, -1, 1), bias = random.Floats(kColumns, -1, 1);
  struct Kind {
    DataType type;
    int bits, least_exponent, most_exponent;
  };
  for (const Kind& kind :
       {Kind{DataType::kFloat16, 11, -24, 4}, {DataType::kBfloat16, 8, -60, 60}}) {
    std::vector<float> weights(kDepth * kColumns);
    for (float& weight : weights) {
      const auto digits =
          static_cast<float>(random.Int(1 - (1 << kind.bits), (1 << kind.bits) - 1));
      weight = std::ldexp(digits, random.Int(kind.least_exponent, kind.most_exponent));
    }
    for (const bool is_exact : {true, false}) {
      if (!is_exact) weights.back() = 1 + std::ldexp(1.0f, -kind.bits);
      const auto [output, tile] = RunFloats(input, weights, bias, choice);
      EXPECT_EQ(output, SumInOrder(input, weights, bias, Fuses(choice.cpu)));
      EXPECT_EQ(tile.right, is_exact && can_narrow ? kind.type : DataType::kFloat32);
    }
  }
}

TEST(GemmSelection, TakesAForcedKernel) {
  const std::vector<int8_t> weights(64);
  for (const KernelInfo* forced : Shipped<Qs8GemmKernel>()) {
    const KernelChoice choice = {
        .cpu = Cpu::With(forced->isa), .requantization = forced->requantization, .forced = forced};
    const ConvolutionProblem problem = {
        .input_channels = 8, .output_channels = 8, .weights = weights.data()};
    EXPECT_EQ(SelectConvolutionKernel(problem, {}, choice).info, forced);
  }
}

TEST(GemmSelection, EveryShapeReadsOneTypeAndVectorIsasAvoidScalarCode) {
  const std::vector<int8_t> weights(size_t{1001} * 32);
  for (const KernelInfo* best : Shipped<Qs8GemmKernel>()) {
    const KernelChoice choice = {.cpu = Cpu::With(best->isa),
                                 .requantization = best->requantization};
    for (const size_t rows : {1, 49, 12544}) {
      for (const size_t columns : {8, 24, 1001}) {
        const AnyGemmKernel kernel = SelectConvolutionKernel(
            {.input_channels = 32, .output_channels = columns, .weights = weights.data()},
            Rows(rows), choice);
        EXPECT_TRUE(choice.Allows(*kernel.info));
        EXPECT_EQ(kernel.tile->input, GemmInputType(choice)) << kernel.info->name;
        EXPECT_EQ(kernel.info->isa == Isa::kScalar, best->isa == Isa::kScalar) << best->name;
        EXPECT_TRUE(rows == 1 || !kernel.tile->widens_right) << kernel.info->name;
        if (rows == 1 && columns > 1000 && choice.cpu.Has(Isa::kAvx2)) {
          EXPECT_EQ(kernel.tile->rows, 1) << kernel.info->name;
          EXPECT_EQ(kernel.tile->right, DataType::kInt8) << kernel.info->name;
        }
      }
    }
  }
}

}  // namespace
}  // namespace kernsmith::testing
