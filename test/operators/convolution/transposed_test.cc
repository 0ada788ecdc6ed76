// Transposed convolution against its other definition: an ordinary convolution, with the taps
// reversed, of the input spread out with zeros.

#include "src/operators/convolution/transposed.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "test/operators/convolution/run_in_bands.h"
#include "test/operators/convolution/shapes.h"
#include "test/operators/convolution/test_layer.h"

namespace kernsmith::testing {
namespace {

// The axis of the ordinary convolution. Its output may be longer than `output`.
Axis Spread(const Axis& axis, size_t output, bool same_padding) {
  const size_t crop = same_padding ? Same(output, axis.window, axis.stride).pad_before : 0;
  return {.input = (axis.input - 1) * axis.stride + 1,
          .window = axis.window,
          .pad_before = axis.window - 1 - crop,
          .pad_after = output + axis.window};
}

Expected TransposedReference(const TestLayer& layer, ImageSize size, Requantization mode) {
  const ConvolutionShape& shape = layer.shape;
  TestLayer spread = layer;
  Axis &height = spread.shape.height, &width = spread.shape.width;
  height = Spread(shape.height, size.height, layer.same_padding);
  width = Spread(shape.width, size.width, layer.same_padding);
  const size_t inputs = shape.input_channels(), outputs = shape.output_channels();
  spread.input.assign(spread.shape.input_size(), layer.input_format.zero_point);
  for (size_t i = 0; i < layer.input.size(); ++i) {
    const size_t x = i / inputs % shape.width.input, row = i / inputs / shape.width.input;
    const size_t y =
        row / shape.height.input * height.input + row % shape.height.input * shape.height.stride;
    spread.input[(y * width.input + x * shape.width.stride) * inputs + i % inputs] = layer.input[i];
  }
  const size_t taps = height.window * width.window;
  for (size_t i = 0; i < layer.weights.size(); ++i) {
    const size_t tap = i / inputs % taps;
    spread.weights[i - tap * inputs + (taps - 1 - tap) * inputs] = layer.weights[i];
  }
  const Expected all = ReferenceOutput(spread, mode);
  Expected cropped;
  for (size_t row = 0; row < size.batch * size.height; ++row) {
    const size_t y = row / size.height * height.output() + row % size.height;
    const reference::BoundedValue* first = &all[y * width.output() * outputs];
    cropped.insert(cropped.end(), first, first + size.width * outputs);
  }
  return cropped;
}

// The sizes that a converter writes, and some that none does.
size_t RandomOutput(const Axis& axis, bool same_padding, Random& random) {
  const size_t usual =
      same_padding ? axis.input * axis.stride : (axis.input - 1) * axis.stride + axis.window;
  return random.Pick({usual, usual, usual + 1, random.Int<size_t>(1, usual + 6)});
}

TEST(TransposedConvolution, MatchesAConvolutionOfTheSpreadInput) {
  Random random;
  for (size_t turn = 0; turn < 150; ++turn) {
    const auto axis = [&] {
      return Axis{random.Int<size_t>(1, 5), random.Int<size_t>(1, 6),
                  random.Pick<size_t>({1, 2, 2, 3, 4})};
    };
    const Axis height = axis(), width = axis();
    const size_t inputs = random.Pick<size_t>({1, 3, 8});
    const LayerTypes types[] = {kFloatLayer, kInt8Layer, kUint8Layer, kInt16Layer, kHybridLayer};
    TestLayer layer = RandomLayer(
        Batched(1 + turn % 2, Dense(height, width, inputs, random.Pick<size_t>({1, 2, 5}))),
        types[turn % 5], random);
    layer.same_padding = random.Int(0, 1) == 0;
    const ImageSize size = {layer.shape.batch, RandomOutput(height, layer.same_padding, random),
                            RandomOutput(width, layer.same_padding, random)};
    KernelChoice choice = AnyChoice(random);
    choice.requantization = kAllModes[turn % 3];
    choice.cpu.l2_bytes = random.Pick<size_t>({1024, 1 << 19});

    const Result<TransposedWeights> weights =
        PackTransposedWeights(LayerParams(layer).params, layer.input_size(), choice);
    ASSERT_TRUE(IsOk(weights));
    const StepResult step =
        PlanTransposedConvolution(*weights, layer.input_size(), size, choice.cpu);
    ASSERT_TRUE(IsOk(step));
    const Expected expected = TransposedReference(layer, size, choice.requantization);
    ASSERT_TRUE(Matches(RunEveryWay(**step, layer, expected.size(), random), expected)) << turn;
  }
}

TEST(TransposedConvolution, MultipliesNoInsertedZeros) {
  Random random;
  const TestLayer layer = RandomLayer(Dense({50, 3, 2}, {50, 3, 2}, 4, 5), kFloatLayer, random);
  const Result<TransposedWeights> weights =
      PackTransposedWeights(LayerParams(layer).params, layer.input_size(), {});
  ASSERT_TRUE(IsOk(weights));
  const StepResult step =
      PlanTransposedConvolution(*weights, layer.input_size(), {1, 101, 101}, {});
  ASSERT_TRUE(IsOk(step));
  EXPECT_LT((*step)->operations(), 1.05 * 2 * 50 * 50 * 9 * 4 * 5);
}

}  // namespace
}  // namespace kernsmith::testing
