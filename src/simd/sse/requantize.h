// Requantization of 4 channels with SSE2. src/simd/scalar/requantize.h describes the functions.
#pragma once

#include <emmintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/kernels/requantize/params.h"
#include "src/simd/inline.h"

namespace kernsmith::simd::inline v128 {

template <Requantization kMode>
static constexpr size_t kScaleBytes = 4 * PackedScaleBytes(kMode);

// SSE cannot shift each lane by its own count, so shifts are products with powers of two.
template <Requantization kMode>
struct Scales {
  __m128i multiplier;
  __m128i right_factor;  // 2^(31 - right shift), or 0.
  __m128i rounding;
  __m128i left_factor;
  __m128i limit;
};

template <>
struct Scales<Requantization::kFp32> {
  __m128 scale;
};

// For exponents of -1 (which gives 0) to 30.
KERNSMITH_INLINE __m128i PowersOfTwo(__m128i exponents) {
  const __m128i bits = _mm_slli_epi32(_mm_add_epi32(exponents, _mm_set1_epi32(127)), 23);
  return _mm_cvttps_epi32(_mm_castsi128_ps(bits));
}

template <Requantization kMode>
KERNSMITH_INLINE Scales<kMode> LoadScales(const void* packed) {
  if constexpr (kMode == Requantization::kFp32) {
    return {_mm_loadu_ps(static_cast<const float*>(packed))};
  } else {
    const auto* planes = static_cast<const __m128i*>(packed);
    const __m128i right_shift = _mm_loadu_si128(planes + kRightShiftPlane);
    const __m128i exponent = _mm_sub_epi32(_mm_set1_epi32(31), right_shift);
    // 2^31 is out of the conversion's range: make it as 2^30 + 2^30.
    const __m128i is_31 = _mm_cmpeq_epi32(right_shift, _mm_setzero_si128());
    const __m128i power = PowersOfTwo(_mm_add_epi32(exponent, is_31));
    return {
        .multiplier = _mm_loadu_si128(planes + kMultiplierPlane),
        .right_factor = _mm_add_epi32(power, _mm_and_si128(power, is_31)),
        .rounding = _mm_loadu_si128(planes + kRoundingPlane),
        .left_factor = PowersOfTwo(_mm_loadu_si128(planes + kLeftShiftPlane)),
        .limit = _mm_loadu_si128(planes + kLimitPlane),
    };
  }
}

// Bits kShift to kShift + 31 of a * b + kAddend, all unsigned.
template <int kShift, int64_t kAddend = 0>
KERNSMITH_INLINE __m128i ProductBits(__m128i a, __m128i b) {
  const __m128i addend = _mm_set1_epi64x(kAddend);
  const __m128i even = _mm_mul_epu32(a, b);
  const __m128i odd = _mm_mul_epu32(_mm_srli_epi64(a, 32), _mm_srli_epi64(b, 32));
  const __m128i low_words = _mm_set1_epi64x(UINT32_MAX);
  return _mm_or_si128(
      _mm_and_si128(low_words, _mm_srli_epi64(_mm_add_epi64(even, addend), kShift)),
      _mm_andnot_si128(low_words, _mm_slli_epi64(_mm_add_epi64(odd, addend), 32 - kShift)));
}

// The high word of a * b + kAddend, for signed a and unsigned b.
template <int64_t kAddend>
KERNSMITH_INLINE __m128i HighProduct(__m128i a, __m128i b) {
  return _mm_sub_epi32(ProductBits<32, kAddend>(a, b), _mm_and_si128(_mm_srai_epi32(a, 31), b));
}

template <Requantization kMode>
KERNSMITH_INLINE __m128i LimitAndShiftLeft(__m128i sums, const Scales<kMode>& scales) {
  // Complementing the negative lanes lets one limit, all ones in its low bits, serve both sides.
  const __m128i sign = _mm_srai_epi32(sums, 31);
  const __m128i folded = _mm_xor_si128(sums, sign);
  const __m128i beyond = _mm_cmpgt_epi32(folded, scales.limit);
  const __m128i limited = _mm_and_si128(_mm_or_si128(folded, beyond), scales.limit);
  return ProductBits<0>(_mm_xor_si128(limited, sign), scales.left_factor);
}

template <bool kGuard = true>
KERNSMITH_INLINE __m128i Requantize(__m128i sums, const Scales<Requantization::kFp32>& scales) {
  __m128 scaled = _mm_mul_ps(_mm_cvtepi32_ps(sums), scales.scale);
  // Whatever is out of range converts to INT32_MIN, which is right only for negative values.
  if constexpr (kGuard) scaled = _mm_min_ps(scaled, _mm_set1_ps(INT16_MAX));
  return _mm_cvtps_epi32(scaled);
}

template <bool kGuard = true>
KERNSMITH_INLINE __m128i Requantize(__m128i sums, const Scales<Requantization::kRndnu>& scales) {
  if constexpr (kGuard) sums = LimitAndShiftLeft(sums, scales);
  const __m128i high = _mm_add_epi32(HighProduct<0>(sums, scales.multiplier), scales.rounding);
  return HighProduct<0>(high, _mm_add_epi32(scales.right_factor, scales.right_factor));
}

template <bool kGuard = true>
KERNSMITH_INLINE __m128i Requantize(__m128i sums, const Scales<Requantization::kTflite>& scales) {
  if constexpr (kGuard) sums = LimitAndShiftLeft(sums, scales);
  const __m128i high =
      HighProduct<int64_t{1} << 31>(sums, _mm_add_epi32(scales.multiplier, scales.multiplier));
  const __m128i sign = _mm_srai_epi32(high, 31);
  const __m128i magnitude = _mm_sub_epi32(_mm_xor_si128(high, sign), sign);
  const __m128i shifted =
      ProductBits<31>(_mm_add_epi32(magnitude, scales.rounding), scales.right_factor);
  return _mm_sub_epi32(_mm_xor_si128(shifted, sign), sign);
}

template <Requantization kMode>
KERNSMITH_INLINE __m128i RequantizeRectified(__m128i sums, const Scales<kMode>& scales) {
  if constexpr (kMode == Requantization::kTflite) {
    const __m128i positive = _mm_andnot_si128(_mm_srai_epi32(sums, 31), sums);
    const __m128i high = ProductBits<31, 1 << 30>(positive, scales.multiplier);
    return ProductBits<31>(_mm_add_epi32(high, scales.rounding), scales.right_factor);
  } else {
    return Requantize<false>(sums, scales);
  }
}

// The codes of four vectors.
using Codes = __m128i;

struct OutputRange {
  __m128i zero_above_min;
  __m128i max_above_min;
  __m128i min;
};

KERNSMITH_INLINE OutputRange LoadOutputRange(const OutputParams& params) {
  return {_mm_set1_epi32(params.zero_above_min_x2), _mm_set1_epi32(params.max_above_min_x4),
          _mm_set1_epi32(params.min_x4)};
}

KERNSMITH_INLINE __m128i Narrow(__m128i a, __m128i b, __m128i c, __m128i d,
                                const OutputRange& range) {
  const __m128i ab = _mm_adds_epi16(_mm_packs_epi32(a, b), range.zero_above_min);
  const __m128i cd = _mm_adds_epi16(_mm_packs_epi32(c, d), range.zero_above_min);
  return _mm_add_epi8(_mm_min_epu8(_mm_packus_epi16(ab, cd), range.max_above_min), range.min);
}

KERNSMITH_INLINE __m128i NarrowInLanes(__m128i a, __m128i b, __m128i c, __m128i d,
                                       const OutputRange& range) {
  return Narrow(a, b, c, d, range);
}

KERNSMITH_INLINE __m128i Narrow(__m128i a, __m128i b, const OutputRange& range) {
  return Narrow(a, b, a, b, range);
}

KERNSMITH_INLINE __m128i Narrow(__m128i a, const OutputRange& range) { return Narrow(a, a, range); }

KERNSMITH_INLINE void StoreNarrowed(void* output, __m128i a, const OutputRange& range) {
  _mm_storeu_si32(output, Narrow(a, range));
}

KERNSMITH_INLINE void StoreNarrowed(void* output, __m128i a, __m128i b, const OutputRange& range) {
  _mm_storeu_si64(output, Narrow(a, b, range));
}

KERNSMITH_INLINE void StoreNarrowed(void* output, __m128i a, __m128i b, __m128i c, __m128i d,
                                    const OutputRange& range) {
  _mm_storeu_si128(static_cast<__m128i*>(output), Narrow(a, b, c, d, range));
}

}  // namespace kernsmith::simd::inline v128
