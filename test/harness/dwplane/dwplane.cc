#include "src/kernels/dwplane/dwplane.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <vector>

#include "src/base/random.h"
#include "src/base/sizes.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"

namespace kernsmith::testing {
namespace {

template <class To>
void Append(const std::vector<int32_t>& values, double factor, std::vector<uint32_t>& words) {
  for (const int32_t value : values) {
    const auto converted = static_cast<To>(value * factor);
    words.resize(words.size() + sizeof(To) / sizeof(uint32_t));
    std::memcpy(&words[words.size() - sizeof(To) / sizeof(uint32_t)], &converted, sizeof(To));
  }
}

// Offsets of pixels among the first `count` of a plane.
std::vector<uint32_t> RandomOffsets(size_t size, size_t count, size_t lanes, Random& random) {
  std::vector<uint32_t> offsets(size);
  for (uint32_t& offset : offsets) {
    offset = static_cast<uint32_t>(random.Int<size_t>(0, count - 1) * lanes);
  }
  return offsets;
}

// All the numbers are whole, so float results are exact too.
template <class Element>
void CheckCase(const DwplaneKernel& kernel, Guard guard, Random& random) {
  constexpr bool kFloats = std::is_same_v<Element, float>;
  constexpr double kUnit = 1.0 / 1024;  // Of the multipliers: coarse, so that there are ties.
  const size_t lanes = kernel.lanes;
  const auto some = [&](size_t low, size_t high) { return random.Int(low, high); };
  PlaneLayout layout = {
      .top = some(0, 2), .left = some(0, 2), .input_height = some(0, 4), .input_width = some(1, 5)};
  layout.height = std::max<size_t>(layout.top + layout.input_height + some(0, 1), 1);
  layout.width = layout.left + layout.input_width + some(0, 1);
  DwplaneArgs args = {.layout = layout,
                      .pixels = some(1, 3 * size_t{kernel.pixels}),
                      .taps = some(1, 12),
                      .channels = random.Pick({lanes, some(1, lanes)}),
                      .input_zero_point = kFloats ? 0 : random.Int(-9, 9),
                      .output_zero_point = kFloats ? 0 : random.Int(-9, 9),
                      .min = -30000,
                      .max = 32767};
  const size_t multiplier = random.Pick<size_t>({1, 1, 3, 16});
  for (size_t i = 0; i < lanes; ++i) {
    args.lane_sources[i] = static_cast<uint8_t>(std::min(i, args.channels - 1) / multiplier);
  }
  args.input_pixel_stride = args.lane_sources[lanes - 1] + 1;
  args.input_row_stride = layout.input_width * args.input_pixel_stride;
  args.output_stride = args.channels;

  const GuardedBuffer<Element> input(layout.input_height * args.input_row_stride, guard);
  for (Element& x : input) {
    x = static_cast<Element>(kFloats ? random.Int(-200, 200) : random.Int(INT16_MIN, INT16_MAX));
  }
  const size_t area = layout.height * layout.width, reach = some(1, area);
  const GuardedBuffer<uint32_t> pixels(
      RandomOffsets(RoundUp(args.pixels, kernel.pixels), reach, lanes, random), guard);
  const GuardedBuffer<uint32_t> taps(RandomOffsets(args.taps, area - reach + 1, lanes, random),
                                     guard);
  const std::vector<int32_t> bias = random.Ints(lanes, -9999, 9999);
  const std::vector<int32_t> factors = random.Ints(lanes, 0, 16);
  const std::vector<int32_t> weights = random.Ints(args.taps * lanes, -128, 127);
  std::vector<uint32_t> words;
  Append<std::conditional_t<kFloats, float, double>>(bias, 1, words);
  if (!kFloats) Append<double>(factors, kUnit, words);
  Append<std::conditional_t<kFloats, float, int32_t>>(weights, 1, words);
  words.resize(RoundUp(words.size(), 2));  // Either guard then leaves the doubles aligned.
  const GuardedBuffer<uint32_t> packed(words, guard), plane(area * lanes, guard);
  const GuardedBuffer<Element> output(args.pixels * args.channels, guard);
  args.plane = plane.data();
  args.input = input.data();
  args.pixel_offsets = pixels.data();
  args.tap_offsets = taps.data();
  args.packed = packed.data();
  args.output = output.data();
  kernel.run(args);

  for (size_t i = 0; i < output.size(); ++i) {
    const size_t pixel = i / args.channels, lane = i % args.channels;
    double sum = bias[lane];
    for (size_t tap = 0; tap < args.taps; ++tap) {
      const size_t at = (pixels[pixel] + taps[tap]) / lanes;
      const size_t y = at / layout.width - layout.top, x = at % layout.width - layout.left;
      if (y >= layout.input_height || x >= layout.input_width) continue;
      const double value =
          input[y * args.input_row_stride + x * args.input_pixel_stride + args.lane_sources[lane]];
      sum += (value - args.input_zero_point) * weights[tap * lanes + lane];
    }
    if (!kFloats) sum = std::floor(sum * factors[lane] * kUnit + 0.5) + args.output_zero_point;
    ASSERT_EQ(output[i], std::clamp<double>(sum, args.min, args.max))
        << "pixel " << pixel << " of " << args.pixels << ", lane " << lane;
  }
}

}  // namespace

void CheckKernel(const DwplaneKernel& kernel) {
  Random random;
  for (size_t turn = 0; turn < 100; ++turn) {
    SCOPED_TRACE(turn);
    if (kernel.type == DataType::kFloat32) {
      CheckCase<float>(kernel, kBothGuards[turn % 2], random);
    } else {
      CheckCase<int16_t>(kernel, kBothGuards[turn % 2], random);
    }
  }
}

}  // namespace kernsmith::testing
