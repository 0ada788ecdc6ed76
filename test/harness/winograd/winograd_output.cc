#include "src/kernels/winograd/winograd_output.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <deque>
#include <type_traits>
#include <vector>

#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/kernels/winograd/pack.h"
#include "test/harness/expect.h"
#include "test/harness/guarded_buffer.h"
#include "test/reference/requantize/requantize.h"

namespace kernsmith::testing {
namespace {

using Matrix = std::vector<std::vector<double>>;

// A', as docs/families/winograd.md gives it.
Matrix OutputMatrix(size_t tile, bool floats) {
  if (tile == 2) return {{1, 1, 1, 0}, {0, 1, -1, -1}};
  const double a = floats ? 0.75 : 1, b = 2 * a;
  return {{1, 1, 1, 1, 1, 0},
          {0, a, -a, b, -b, 0},
          {0, a * a, a * a, b * b, b * b, 0},
          {0, a * a * a, -a * a * a, b * b * b, -b * b * b, floats ? 1.0 : 4.0}};
}

template <class Sum, class Output>
void CheckRow(const WinogradOutputKernel& kernel, size_t channels, Guard guard, Random& random) {
  constexpr bool kFloatSums = std::is_same_v<Sum, float>;
  constexpr bool kCodes = std::is_same_v<Output, uint8_t>;
  const size_t tile = kernel.tile, patch = tile + 2;
  const Matrix matrix = OutputMatrix(tile, kFloatSums);
  const size_t width = random.Int<size_t>(1, 3 * tile);
  const size_t tile_stride = RoundUp(channels, kernel.channels);
  const size_t position_stride = DivideRoundUp(width, tile) * tile_stride;

  // Integer sums are scaled as the transformed weights scale them, and so may wrap.
  std::vector<double> values(patch * patch * position_stride);
  const GuardedBuffer<Sum> sums(values.size(), guard);
  const auto largest = static_cast<int32_t>(WinogradSumLimit(tile) / (tile == 2 ? 9 : 22 * 22)) - 1;
  for (size_t i = 0; i < values.size(); ++i) {
    if constexpr (kFloatSums) {
      values[i] = sums[i] = random.Float(-2, 2);
    } else {
      const int32_t value = random.Int(-largest, largest);
      values[i] = value;
      sums[i] = static_cast<int32_t>(int64_t{value} * (tile == 2 ? 4 : 576));
    }
  }
  const float unit = 10.0f / static_cast<float>(largest);
  const std::vector<float> float_bias = random.Floats(channels, -2, 2);
  const std::vector<int32_t> integer_bias = random.Ints(channels, -largest, largest);
  const std::vector<float> factors = random.Floats(channels, 0, unit);
  std::vector<ChannelScale> scales(channels);
  for (size_t c = 0; c < channels; ++c) scales[c] = {factors[c], factors[c]};
  const void* bias = kCodes ? static_cast<const void*>(integer_bias.data()) : float_bias.data();
  const Result<Buffer> planes = PackPlanes(kernel, {channels, bias, factors.data(), scales.data()});
  ASSERT_TRUE(IsOk(planes));

  WinogradOutputArgs args = {.sums = sums.data(),
                             .tile_stride = tile_stride,
                             .position_stride = position_stride,
                             .channels = channels,
                             .planes = planes->data(),
                             .width = width,
                             .pixel_stride = channels,
                             .codes = MakeOutputParams(120, 3, 250),
                             .min = -9,
                             .max = 11,
                             .input_scale = 0.3f};
  std::deque<GuardedBuffer<Output>> rows;
  for (size_t y = 0; y < tile; ++y) {
    rows.emplace_back(width * channels, guard);
    if (random.Int(0, 3) != 0) args.rows[y] = rows.back().data();
  }
  kernel.run(args);

  for (size_t y = 0; y < tile; ++y) {
    for (size_t i = 0; args.rows[y] != nullptr && i < width * channels; ++i) {
      const size_t x = i / channels, c = i % channels;
      double total = 0, magnitude = 0;
      for (size_t p = 0; p < patch * patch; ++p) {
        const double term = matrix[y][p / patch] * matrix[x % tile][p % patch] *
                            values[p * position_stride + x / tile * tile_stride + c];
        total += term;
        magnitude += std::abs(term);
      }
      double expected = 0, tolerance = 0;
      if constexpr (kCodes) {
        expected = reference::RequantizeToCode(static_cast<int32_t>(total) + integer_bias[c],
                                               scales[c], kernel.info.requantization, 120, 3, 250);
      } else {
        const double scale = kFloatSums ? 1 : double{factors[c]} * args.input_scale;
        expected = std::clamp<double>(total * scale + float_bias[c], args.min, args.max);
        tolerance = 4 * FLT_EPSILON * (magnitude * scale + 2);
      }
      ASSERT_NEAR(rows[y][i], expected, tolerance)
          << "row " << y << ", pixel " << x << " of " << width << ", channel " << c;
    }
  }
}

}  // namespace

void CheckKernel(const WinogradOutputKernel& kernel) {
  Random random;
  const size_t step = kernel.channels;
  for (const size_t channels : {size_t{1}, step, step + 1, 2 * step - 1, 3 * step}) {
    for (size_t turn = 0; turn < 4; ++turn) {
      const Guard guard = kBothGuards[turn % 2];
      if (kernel.epilogue == WinogradEpilogue::kClamp) {
        CheckRow<float, float>(kernel, channels, guard, random);
      } else if (kernel.epilogue == WinogradEpilogue::kDequantize) {
        CheckRow<int32_t, float>(kernel, channels, guard, random);
      } else {
        CheckRow<int32_t, uint8_t>(kernel, channels, guard, random);
      }
    }
  }
}

}  // namespace kernsmith::testing
