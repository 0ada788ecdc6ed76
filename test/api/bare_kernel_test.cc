#include "kernsmith/bare_kernel.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "src/base/random.h"
#include "src/base/text.h"
#include "test/harness/environment.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/convolution/convolution.h"
#include "test/reference/lowbit/lowbit.h"

namespace kernsmith::testing {
namespace {

using reference::ConvolutionShape;

std::vector<KernelOptions> OptionsOfEachIsa() {
  std::vector<KernelOptions> all;
  for (const Isa isa : TestIsas()) {
    if (DetectedCpu().Has(isa)) all.push_back({.max_isa = Describe(isa).name});
  }
  return all;
}

// Packs, moves the packed bytes elsewhere, and runs the tiles in pieces from the last to the first.
template <class T>
std::vector<T> Compute(const BareKernel& kernel, const BareKernel::Weights& weights,
                       const std::vector<T>& values, size_t outputs, Random& random) {
  const Guard guard = random.Pick({Guard::kBefore, Guard::kAfter});
  const GuardedBuffer<std::byte> packed(kernel.packed_bytes(), guard);
  EXPECT_TRUE(IsOk(kernel.Pack(weights, {packed.data(), packed.size()})));
  const GuardedBuffer<std::byte> moved(packed.ToVector(), guard),
      scratch(kernel.scratch_bytes(), guard);
  const GuardedBuffer<T> input(values, guard), output(outputs, guard);
  for (size_t end = kernel.tiles(); end > 0;) {
    const auto first = random.Int<size_t>(0, end - 1);
    EXPECT_TRUE(IsOk(kernel.Run({moved.data(), moved.size()}, input.data(), output.data(), first,
                                end, {scratch.data(), scratch.size()})));
    end = first;
  }
  return output.ToVector();
}

ConvolutionShape DrawShape(Random& random, bool depthwise) {
  const auto size = [&](size_t min, size_t max) { return random.Int(min, max); };
  if (!depthwise)
    return {.batch = size(1, 80), .group_inputs = size(1, 140), .group_outputs = size(1, 70)};
  const auto window = random.Pick<size_t>({3, 5}), stride = size(1, 2);
  const auto axis = [&] { return reference::WithSamePadding({size(1, 19), window, stride}); };
  return {.batch = size(1, 2),
          .height = axis(),
          .width = axis(),
          .groups = size(4, 80),
          .depthwise = true};
}

ConvolutionParams ParamsOf(const ConvolutionShape& shape) {
  return {.kind = shape.depthwise ? ConvolutionKind::kDepthwise : ConvolutionKind::kFullyConnected,
          .input_channels = shape.input_channels(),
          .output_channels = shape.output_channels(),
          .height = {shape.height.window, shape.height.stride},
          .width = {shape.width.window, shape.width.stride},
          .padding = Padding::kSame};
}

ImageSize SizeOf(const ConvolutionShape& shape) {
  return {shape.batch, shape.height.input, shape.width.input};
}

template <class Body>
void ForEachLayer(Body body) {
  Random random;
  for (const KernelOptions& options : OptionsOfEachIsa()) {
    for (size_t round = 0; round < 8; ++round) {
      const ConvolutionShape shape = DrawShape(random, round % 2 == 0);
      SCOPED_TRACE(Concat(options.max_isa, ", round ", round));
      ASSERT_NO_FATAL_FAILURE(body(shape, options, random));
    }
  }
}

TEST(BareKernel, Floats) {
  ForEachLayer([](const ConvolutionShape& shape, const KernelOptions& options, Random& random) {
    const std::vector<float> input = random.Floats(shape.input_size(), -1, 1),
                             weights = random.Floats(shape.weight_size(), -1, 1),
                             bias = random.Floats(shape.output_channels(), -1, 1);
    const Result<BareKernel> kernel = BareKernel::Select(ParamsOf(shape), SizeOf(shape), options);
    ASSERT_TRUE(IsOk(kernel));
    const auto output =
        Compute(*kernel, {weights.data(), bias.data()}, input, shape.output_size(), random);
    const auto expected = reference::ConvolveFloats(shape, input, weights, bias);
    for (size_t i = 0; i < output.size(); ++i) {
      ASSERT_NEAR(output[i], expected[i].value, expected[i].tolerance) << kernel->name();
    }
  });
}

template <class Code>
void CheckCodes(const ConvolutionShape& shape, const KernelOptions& options, Random& random) {
  constexpr int32_t kMin = std::is_signed_v<Code> ? -128 : 0, kMax = kMin + 255;
  constexpr DataType kType = std::is_signed_v<Code> ? DataType::kInt8 : DataType::kUint8;
  constexpr float kScale = 0x1p-9f;
  const std::vector<int32_t> input = random.Ints(shape.input_size(), kMin, kMax),
                             weights = random.Ints(shape.weight_size(), -128, 127),
                             bias = random.Ints(shape.output_channels(), -999, 999);
  ConvolutionParams params = ParamsOf(shape);
  params.input = {kType, 1, random.Int(kMin, kMax)};
  params.output = {kType, 1, random.Int(kMin, kMax)};
  params.weight_type = DataType::kInt8;
  params.weight_scales = {&kScale, 1};
  const Result<BareKernel> kernel = BareKernel::Select(params, SizeOf(shape), options);
  ASSERT_TRUE(IsOk(kernel));
  std::vector<Code> expected;
  for (const int32_t sum :
       reference::ConvolveCodes(shape, input, params.input.zero_point, weights, 0, bias)) {
    const auto code =
        static_cast<int32_t>(std::nearbyint(sum * double{kScale})) + params.output.zero_point;
    expected.push_back(static_cast<Code>(std::clamp(code, kMin, kMax)));
  }
  const std::vector<int8_t> codes(weights.begin(), weights.end());
  EXPECT_TRUE(
      SameElements(Compute(*kernel, {codes.data(), bias.data()},
                           std::vector<Code>(input.begin(), input.end()), expected.size(), random),
                   expected))
      << kernel->name();
}

TEST(BareKernel, SignedCodes) { ForEachLayer(CheckCodes<int8_t>); }
TEST(BareKernel, UnsignedCodes) { ForEachLayer(CheckCodes<uint8_t>); }

TEST(BareKernel, LowbitWeights) {
  Random random;
  for (const KernelOptions& options : OptionsOfEachIsa()) {
    for (const LowbitFormat format :
         {LowbitFormat{DataType::kInt8, 45, 70}, LowbitFormat{DataType::kInt2, 33, 41},
          LowbitFormat{DataType::kInt4, 70, 96, 32}}) {
      const auto rows = random.Pick<size_t>({1, 7, 200});
      const auto matrix = reference::LowbitMatrix::Draw(random, ByteSize(format.type, 8), format.n,
                                                        format.k, format.block);
      const std::vector<float> input = random.Floats(rows * format.k, -1, 1),
                               bias = random.Floats(format.n, -1, 1);
      const Result<BareKernel> kernel = BareKernel::Select(format, rows, options);
      ASSERT_TRUE(IsOk(kernel));
      const auto output =
          Compute(*kernel, {matrix.Bytes().data(), bias.data(), matrix.scales.data()}, input,
                  rows * format.n, random);
      for (size_t m = 0; m < rows; ++m) {
        const auto row = reference::QuantizeRow({&input[m * format.k], format.k}, false);
        for (size_t n = 0; n < format.n; ++n) {
          const auto [value, magnitude] = reference::ExactLowbitDot(row, matrix, n);
          ASSERT_NEAR(output[m * format.n + n], value + bias[n], 2e-6 * (magnitude + 1))
              << kernel->name();
        }
      }
    }
  }
}

TEST(BareKernel, RefusesWeightsThatWerePackedForOtherWork) {
  ConvolutionParams layer = {
      .kind = ConvolutionKind::kFullyConnected, .input_channels = 16, .output_channels = 8};
  const Result<BareKernel> kernel = BareKernel::Select(layer, {.height = 40});
  const GuardedBuffer<std::byte> memory(kernel->packed_bytes(), Guard::kAfter);
  const std::span packed(memory.data(), memory.size());
  EXPECT_TRUE(FailsWith(kernel->Check(packed), "not packed weights"));
  const std::vector<float> weights(128);
  EXPECT_TRUE(FailsWith(kernel->Pack({weights.data()}, packed.first(64)), "must have"));
  ASSERT_TRUE(IsOk(kernel->Pack({weights.data()}, packed)));
  EXPECT_TRUE(FailsWith(kernel->Check(packed.first(packed.size() - 1)), "must have"));
  EXPECT_TRUE(FailsWith(kernel->Run(packed, weights.data(), nullptr, 0, 99, {}), "tiles"));

  EXPECT_TRUE(IsOk(BareKernel::Select(layer, {}, {.kernel = kernel->name()})->Check(packed)));
  EXPECT_TRUE(FailsWith(BareKernel::Select(LowbitFormat{.n = 8, .k = 16}, 40)->Check(packed),
                        kernel->name()));
  layer.output_channels = 7;
  EXPECT_TRUE(FailsWith(BareKernel::Select(layer, {}, {.kernel = kernel->name()})->Check(packed),
                        "other sizes"));
}

TEST(BareKernel, RefusesLayersThatOnlyConvolutionCanDo) {
  ConvolutionParams layer = {.input_channels = 8, .output_channels = 8};
  EXPECT_TRUE(FailsWith(BareKernel::Select(layer, {}), "use Convolution"));
  layer.kind = ConvolutionKind::kDepthwise;
  layer.height.size = layer.width.size = 7;
  EXPECT_TRUE(FailsWith(BareKernel::Select(layer, {1, 9, 9}), "use Convolution"));

  const float scale = 1;
  const TensorFormat codes = {DataType::kInt8, 1};
  const Result<BareKernel> kernel = BareKernel::Select({.kind = ConvolutionKind::kFullyConnected,
                                                        .input_channels = 1,
                                                        .output_channels = 1,
                                                        .input = codes,
                                                        .output = codes,
                                                        .weight_type = DataType::kInt8,
                                                        .weight_scales = {&scale, 1}},
                                                       {});
  const GuardedBuffer<std::byte> packed(kernel->packed_bytes(), Guard::kAfter);
  const int8_t weight = 1;
  const int32_t bias = INT32_MAX;
  EXPECT_TRUE(
      FailsWith(kernel->Pack({&weight, &bias}, {packed.data(), packed.size()}), "pass int32"));
}

}  // namespace
}  // namespace kernsmith::testing
