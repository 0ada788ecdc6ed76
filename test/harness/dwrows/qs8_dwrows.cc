#include "src/kernels/dwrows/qs8_dwrows.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "src/base/buffer.h"
#include "src/base/quantization.h"
#include "src/kernels/dwrows/pack.h"
#include "test/harness/dwrows/row_case.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/requantize/requantize.h"

namespace kernsmith::testing {
namespace {

constexpr uint8_t kUntouched = 0xA5;

// What a case stresses. Each takes a different way through packing or the kernel.
enum class Stress {
  kRectified,    // The short epilogue, and padding that is skipped on x86.
  kClamped,      // Any zero points and clamp, and either output type.
  kFewOutliers,  // A weight zero point that takes single planes out of int8.
  kExtremes,     // The largest products, sums that wrap, and scales that need the guard.
};
constexpr Stress kStresses[] = {Stress::kRectified, Stress::kClamped, Stress::kFewOutliers,
                                Stress::kExtremes};

struct Layer {
  std::vector<int32_t> input;
  std::vector<int32_t> taps;
  std::vector<int32_t> bias;
  std::vector<ChannelScale> scales;
  int32_t input_zero_point;
  int32_t weight_zero_point = 0;
  OutputParams output;
};

Layer RandomLayer(const reference::ConvolutionShape& shape, CodeRange codes, Stress stress,
                  Random& random) {
  Layer layer = {.input = random.Ints(shape.input_size(), codes.min, codes.max),
                 .taps = random.Ints(shape.weight_size(), -128, 127),
                 .bias = random.Ints(shape.groups, -30000, 30000),
                 .input_zero_point = codes.min,
                 .output = MakeOutputParams(codes.min, codes.min, codes.max)};
  for (size_t channel = 0; channel < shape.groups; ++channel) {
    const double scale = stress == Stress::kExtremes
                             ? std::ldexp(random.Float(1, 2), random.Int(-30, 3))
                             : random.Float(0.5F, 3) / 997.0;
    layer.scales.push_back({static_cast<float>(scale), scale});
  }
  if (stress == Stress::kRectified) return layer;

  layer.input_zero_point = random.Pick({0, random.Int(codes.min, codes.max), codes.max});
  const CodeRange out = FullRange(random.Pick({DataType::kInt8, DataType::kUint8}));
  layer.output = MakeOutputParams(random.Int(out.min, out.max), out.min + random.Pick({0, 37}),
                                  out.max - random.Pick({0, 21}));
  if (stress == Stress::kFewOutliers) {
    layer.weight_zero_point = random.Pick({-40, 40});
    layer.taps = random.Ints(shape.weight_size(), -80, 80);
    layer.taps[random.Int<size_t>(0, layer.taps.size() - 1)] = -3 * layer.weight_zero_point;
  }
  if (stress == Stress::kExtremes) {
    if (random.Int(0, 1) == 0) layer.output = MakeOutputParams(codes.min, codes.min, codes.max);
    layer.weight_zero_point = random.Pick({-128, -128, 0, 127});
    for (int32_t& code : layer.input) code = random.Pick({codes.min, codes.max});
    for (int32_t& tap : layer.taps) tap = random.Pick({-128, 127});
    for (int32_t& bias : layer.bias)
      bias = random.Pick({bias, bias, 1 << 30, INT32_MIN, INT32_MAX});
  }
  return layer;
}

std::vector<uint8_t> Expected(const RowCase& test, const Layer& layer, Requantization mode) {
  const std::vector<int32_t> sums =
      reference::ConvolveCodes(test.shape, layer.input, layer.input_zero_point, layer.taps,
                               layer.weight_zero_point, layer.bias);
  std::vector<uint8_t> codes(sums.size(), kUntouched);
  for (size_t i = 0; i < sums.size(); ++i) {
    if (!test.Computes(i)) continue;
    codes[i] = static_cast<uint8_t>(
        reference::RequantizeToCode(sums[i], layer.scales[i % test.shape.groups], mode,
                                    layer.output.zero_point, layer.output.min, layer.output.max));
  }
  return codes;
}

void CheckCase(const Qs8DwrowsKernel& kernel, const RowCase& test, const Layer& layer) {
  const std::vector<int8_t> taps(layer.taps.begin(), layer.taps.end());
  const Qs8RowWeights weights = {.channels = test.shape.groups,
                                 .taps = taps.data(),
                                 .bias = layer.bias.data(),
                                 .scales = layer.scales.data(),
                                 .zero_point = layer.weight_zero_point,
                                 .input_zero_point = layer.input_zero_point};
  const size_t block_bytes = RowBlockBytes(kernel, weights);
  Buffer packed = *Buffer::AllocateZeroed(test.blocks * block_bytes);
  for (size_t i = 0; i < test.blocks; ++i) {
    PackRowBlock(kernel, weights, test.first_channel + i * kernel.channels,
                 packed.data() + i * block_bytes);
  }

  const std::vector<uint8_t> expected = Expected(test, layer, kernel.info.requantization);
  const std::vector<uint8_t> codes(layer.input.begin(), layer.input.end());
  const std::vector<uint8_t> padding_codes(test.shape.width.input * test.shape.groups,
                                           static_cast<uint8_t>(layer.input_zero_point));
  for (const Guard guard : kBothGuards) {
    const GuardedBuffer<uint8_t> input(codes, guard), padding(padding_codes, guard);
    const GuardedBuffer<uint8_t> output(std::vector(expected.size(), kUntouched), guard);
    Qs8DwrowsArgs args = MakeRowArgs(kernel, weights, layer.output);
    args.walk = test.Walk(1, input.data(), output.data(), padding.data());
    args.walk.packed = packed.data();
    args.walk.block_bytes = block_bytes;
    kernel.run(args);
    ASSERT_TRUE(SameElements(output, expected))
        << test.Describe() << ", weight zero point " << layer.weight_zero_point;
  }
}

}  // namespace

void CheckKernel(const Qs8DwrowsKernel& kernel) {
  Random random;
  size_t index = 0;
  for (const RowCase& test :
       RowCases(kernel.window, kernel.stride, kernel.rows, kernel.channels, random)) {
    const Stress stress = kStresses[index++ % std::size(kStresses)];
    ASSERT_NO_FATAL_FAILURE(CheckCase(
        kernel, test, RandomLayer(test.shape, FullRange(kernel.input_type), stress, random)));
  }
}

}  // namespace kernsmith::testing
