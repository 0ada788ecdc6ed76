// Requantization, one channel at a time. Every base offers the same functions:
//
//   LoadScales<mode>(packed)    one vector of channels, kScaleBytes<mode> long, from PackScales.
//   Requantize(sums, scales)    the scaled and rounded sums, before the zero point. Exact within
//                               +-256, and beyond that only sure to saturate the right way.
//   Requantize<false>(...)      the same, shorter, for scales that fail NeedsOverflowGuard.
//   RequantizeRectified(...)    Requantize<false> ahead of a ReLU: a negative result may be any
//                               number up to 0, which spares tflite its handling of the sign.
//   LoadOutputRange(params)     the zero point and the clamp, in registers.
//   Narrow(a, ..., range)       the codes of 1, 2 or 4 vectors, in order from the lowest byte.
//   NarrowInLanes(a, b, c, d, range)   cheaper: each 128 bits hold those 128 bits of a, b, c, d.
//   StoreNarrowed(output, a, ..., range)   stores exactly the codes of 1, 2 or 4 vectors.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/requantize/params.h"
#include "src/simd/inline.h"

namespace kernsmith::simd::inline v32 {

template <Requantization kMode>
static constexpr size_t kScaleBytes = PackedScaleBytes(kMode);

template <Requantization kMode>
struct Scales {
  int32_t words[kScaleBytes<kMode> / sizeof(int32_t)];
};

template <Requantization kMode>
KERNSMITH_INLINE Scales<kMode> LoadScales(const void* packed) {
  Scales<kMode> scales;
  __builtin_memcpy(scales.words, packed, sizeof(scales.words));
  return scales;
}

template <bool kGuard = true>
KERNSMITH_INLINE int32_t Requantize(int32_t sum, const Scales<Requantization::kFp32>& scales) {
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits. The bits of larger sums
  // still rise with them, and those of negative sums are negative.
  constexpr float kMagic = 0x1.8p23F;
  constexpr int32_t kMagicBits = __builtin_bit_cast(int32_t, kMagic);
  const float scaled = static_cast<float>(sum) * __builtin_bit_cast(float, scales.words[0]);
  const auto bits = __builtin_bit_cast(int32_t, scaled + kMagic);
  return (bits < 0 ? 0 : bits) - kMagicBits;
}

template <bool kGuard, Requantization kMode>
KERNSMITH_INLINE int64_t WideProduct(int32_t sum, const Scales<kMode>& scales) {
  if constexpr (kGuard) {
    const int32_t limit = scales.words[kLimitPlane];
    sum = sum > limit ? limit : sum;
    sum = (sum < ~limit ? ~limit : sum) << scales.words[kLeftShiftPlane];
  }
  return int64_t{sum} * scales.words[kMultiplierPlane];
}

template <bool kGuard = true>
KERNSMITH_INLINE int32_t Requantize(int32_t sum, const Scales<Requantization::kRndnu>& scales) {
  const auto high = static_cast<int32_t>(WideProduct<kGuard>(sum, scales) >> 32);
  return (high + scales.words[kRoundingPlane]) >> scales.words[kRightShiftPlane];
}

template <bool kGuard = true>
KERNSMITH_INLINE int32_t Requantize(int32_t sum, const Scales<Requantization::kTflite>& scales) {
  const int64_t high = (WideProduct<kGuard>(sum, scales) + (1 << 30)) >> 31;
  const int64_t magnitude =
      ((high < 0 ? -high : high) + scales.words[kRoundingPlane]) >> scales.words[kRightShiftPlane];
  return static_cast<int32_t>(high < 0 ? -magnitude : magnitude);
}

template <Requantization kMode>
KERNSMITH_INLINE int32_t RequantizeRectified(int32_t sum, const Scales<kMode>& scales) {
  return Requantize<false>(sum, scales);
}

// The codes of four vectors.
using Codes = uint32_t;

struct OutputRange {
  int32_t zero_point;
  int32_t min;  // Less the zero point, like `max`.
  int32_t max;
};

KERNSMITH_INLINE OutputRange LoadOutputRange(const OutputParams& params) {
  return {params.zero_point, params.min - params.zero_point, params.max - params.zero_point};
}

KERNSMITH_INLINE uint8_t Narrow(int32_t a, const OutputRange& range) {
  a = a < range.min ? range.min : a;
  return static_cast<uint8_t>((a > range.max ? range.max : a) + range.zero_point);
}

KERNSMITH_INLINE Codes Narrow(int32_t a, int32_t b, int32_t c, int32_t d,
                              const OutputRange& range) {
  return Codes{Narrow(a, range)} | Codes{Narrow(b, range)} << 8 | Codes{Narrow(c, range)} << 16 |
         Codes{Narrow(d, range)} << 24;
}

KERNSMITH_INLINE void StoreNarrowed(void* output, int32_t a, const OutputRange& range) {
  *static_cast<uint8_t*>(output) = Narrow(a, range);
}

KERNSMITH_INLINE void StoreNarrowed(void* output, int32_t a, int32_t b, const OutputRange& range) {
  StoreNarrowed(output, a, range);
  StoreNarrowed(static_cast<uint8_t*>(output) + 1, b, range);
}

KERNSMITH_INLINE void StoreNarrowed(void* output, int32_t a, int32_t b, int32_t c, int32_t d,
                                    const OutputRange& range) {
  StoreNarrowed(output, a, b, range);
  StoreNarrowed(static_cast<uint8_t*>(output) + 2, c, d, range);
}

}  // namespace kernsmith::simd::inline v32
