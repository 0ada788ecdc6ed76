#include "src/kernels/requantize/pack.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "src/kernels/requantize/fixed_point.h"

namespace kernsmith {
namespace {

// From 2^9 up, every accumulator but 0 saturates any 8-bit output.
constexpr int kSaturatingExponent = 10;
constexpr int32_t kHalf = int32_t{1} << 30;

using Words = std::array<int32_t, kScalePlanes>;

Words MakeWords(int32_t multiplier, int left_shift, int right_shift, int32_t rounding) {
  Words words;
  words[kMultiplierPlane] = multiplier;
  words[kRightShiftPlane] = right_shift;
  words[kRoundingPlane] = rounding;
  words[kLeftShiftPlane] = left_shift;
  words[kLimitPlane] = INT32_MAX >> left_shift;
  return words;
}

Words RndnuWords(float single) {
  FixedPoint scale = ToFixedPoint(single);          // Exact: a float has only 24 bits.
  if (scale.multiplier == 0) scale = {kHalf, -32};  // 2^-33, which rounds everything to 0.
  // The high word of the product has dropped 32 bits where FixedPoint drops 31.
  const int shift = std::min(scale.exponent, kSaturatingExponent) + 1;
  const int right_shift = std::max(-shift, 1);
  return MakeWords(scale.multiplier, shift + right_shift, right_shift, 1 << (right_shift - 1));
}

Words TfliteWords(double precise) {
  const FixedPoint scale = ToFixedPoint(precise);
  if (scale.multiplier == 0) return MakeWords(kHalf, 0, 32, 0);
  if (scale.exponent >= 0) {
    return MakeWords(scale.multiplier, std::min(scale.exponent, kSaturatingExponent), 0, 0);
  }
  return MakeWords(scale.multiplier, 0, -scale.exponent, 1 << (-scale.exponent - 1));
}

Words FixedPointWords(Requantization mode, const ChannelScale& scale) {
  return mode == Requantization::kRndnu ? RndnuWords(scale.single) : TfliteWords(scale.precise);
}

}  // namespace

std::byte* PackScales(Requantization mode, const ChannelScale* scales, size_t count, size_t lanes,
                      std::byte* packed) {
  for (size_t lane = 0; lane < lanes; ++lane) {
    const ChannelScale scale = lane < count ? scales[lane] : ChannelScale{};
    if (mode == Requantization::kFp32) {
      std::memcpy(packed + lane * sizeof(float), &scale.single, sizeof(float));
      continue;
    }
    const Words words = FixedPointWords(mode, scale);
    for (size_t plane = 0; plane < kScalePlanes; ++plane) {
      std::memcpy(packed + (plane * lanes + lane) * sizeof(int32_t), &words[plane],
                  sizeof(int32_t));
    }
  }
  return packed + lanes * PackedScaleBytes(mode);
}

bool NeedsOverflowGuard(Requantization mode, const ChannelScale* scales, size_t count) {
  return std::any_of(scales, scales + count, [mode](const ChannelScale& scale) {
    if (mode == Requantization::kFp32) return scale.single >= 1;
    return FixedPointWords(mode, scale)[kLeftShiftPlane] != 0;
  });
}

double Int16Multiplier(Requantization mode, double scale) {
  if (mode != Requantization::kTflite) return scale;
  const auto [multiplier, exponent] = ToFixedPoint(scale);
  const int32_t reduced = multiplier < 0x7FFF0000 ? (multiplier + 0x8000) >> 16 : 0x7FFF;
  return std::ldexp(reduced, exponent - 15);
}

}  // namespace kernsmith
