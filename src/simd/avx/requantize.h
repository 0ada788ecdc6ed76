// Requantization of 8 channels with AVX2. src/simd/scalar/requantize.h describes the functions.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/kernels/requantize/params.h"
#include "src/simd/inline.h"

namespace kernsmith::simd::inline v256 {

template <Requantization kMode>
static constexpr size_t kScaleBytes = 8 * PackedScaleBytes(kMode);

template <Requantization kMode>
struct Scales {
  __m256i multiplier;  // For tflite, doubled modulo 2^32.
  __m256i right_shift;
  __m256i rounding;
  __m256i left_shift;
  __m256i limit;
};

template <>
struct Scales<Requantization::kFp32> {
  __m256 scale;
};

template <Requantization kMode>
KERNSMITH_INLINE Scales<kMode> LoadScales(const void* packed) {
  if constexpr (kMode == Requantization::kFp32) {
    return {_mm256_loadu_ps(static_cast<const float*>(packed))};
  } else {
    const auto* planes = static_cast<const __m256i*>(packed);
    const __m256i multiplier = _mm256_loadu_si256(planes + kMultiplierPlane);
    return {
        .multiplier = _mm256_slli_epi32(multiplier, kMode == Requantization::kTflite ? 1 : 0),
        .right_shift = _mm256_loadu_si256(planes + kRightShiftPlane),
        .rounding = _mm256_loadu_si256(planes + kRoundingPlane),
        .left_shift = _mm256_loadu_si256(planes + kLeftShiftPlane),
        .limit = _mm256_loadu_si256(planes + kLimitPlane),
    };
  }
}

// The high word of a * b + kAddend, all signed.
template <int64_t kAddend>
KERNSMITH_INLINE __m256i HighProduct(__m256i a, __m256i b) {
  const __m256i addend = _mm256_set1_epi64x(kAddend);
  const __m256i even = _mm256_add_epi64(_mm256_mul_epi32(a, b), addend);
  const __m256i odd = _mm256_add_epi64(
      _mm256_mul_epi32(_mm256_srli_epi64(a, 32), _mm256_srli_epi64(b, 32)), addend);
  return _mm256_blend_epi32(odd, _mm256_srli_epi64(even, 32), 0x55);
}

template <Requantization kMode>
KERNSMITH_INLINE __m256i LimitAndShiftLeft(__m256i sums, const Scales<kMode>& scales) {
  const __m256i lowest = _mm256_xor_si256(scales.limit, _mm256_set1_epi32(-1));
  const __m256i limited = _mm256_max_epi32(_mm256_min_epi32(sums, scales.limit), lowest);
  return _mm256_sllv_epi32(limited, scales.left_shift);
}

template <bool kGuard = true>
KERNSMITH_INLINE __m256i Requantize(__m256i sums, const Scales<Requantization::kFp32>& scales) {
  __m256 scaled = _mm256_mul_ps(_mm256_cvtepi32_ps(sums), scales.scale);
  // Whatever is out of range converts to INT32_MIN, which is right only for negative values.
  if constexpr (kGuard) scaled = _mm256_min_ps(scaled, _mm256_set1_ps(INT16_MAX));
  return _mm256_cvtps_epi32(scaled);
}

template <bool kGuard = true>
KERNSMITH_INLINE __m256i Requantize(__m256i sums, const Scales<Requantization::kRndnu>& scales) {
  if constexpr (kGuard) sums = LimitAndShiftLeft(sums, scales);
  const __m256i high = HighProduct<0>(sums, scales.multiplier);
  return _mm256_srav_epi32(_mm256_add_epi32(high, scales.rounding), scales.right_shift);
}

template <bool kGuard = true>
KERNSMITH_INLINE __m256i Requantize(__m256i sums, const Scales<Requantization::kTflite>& scales) {
  if constexpr (kGuard) sums = LimitAndShiftLeft(sums, scales);
  // Read as signed, the doubled multiplier is 2^32 too small: adding the sums makes up for that.
  const __m256i high =
      _mm256_add_epi32(HighProduct<int64_t{1} << 31>(sums, scales.multiplier), sums);
  const __m256i rounded = _mm256_add_epi32(_mm256_abs_epi32(high), scales.rounding);
  return _mm256_sign_epi32(_mm256_srlv_epi32(rounded, scales.right_shift), sums);
}

template <Requantization kMode>
KERNSMITH_INLINE __m256i RequantizeRectified(__m256i sums, const Scales<kMode>& scales) {
  if constexpr (kMode == Requantization::kTflite) {
    const __m256i positive = _mm256_max_epi32(sums, _mm256_setzero_si256());
    const __m256i half = _mm256_set1_epi64x(int64_t{1} << 31);
    const __m256i even = _mm256_add_epi64(_mm256_mul_epu32(positive, scales.multiplier), half);
    const __m256i odd = _mm256_add_epi64(
        _mm256_mul_epu32(_mm256_srli_epi64(positive, 32), _mm256_srli_epi64(scales.multiplier, 32)),
        half);
    const __m256i high = _mm256_blend_epi32(odd, _mm256_srli_epi64(even, 32), 0x55);
    return _mm256_srlv_epi32(_mm256_add_epi32(high, scales.rounding), scales.right_shift);
  } else {
    return Requantize<false>(sums, scales);
  }
}

// The codes of four vectors.
using Codes = __m256i;

struct OutputRange {
  __m256i zero_above_min;
  __m256i max_above_min;
  __m256i min;
};

KERNSMITH_INLINE OutputRange LoadOutputRange(const OutputParams& params) {
  return {_mm256_set1_epi32(params.zero_above_min_x2), _mm256_set1_epi32(params.max_above_min_x4),
          _mm256_set1_epi32(params.min_x4)};
}

KERNSMITH_INLINE __m256i NarrowInLanes(__m256i a, __m256i b, __m256i c, __m256i d,
                                       const OutputRange& range) {
  const __m256i ab = _mm256_adds_epi16(_mm256_packs_epi32(a, b), range.zero_above_min);
  const __m256i cd = _mm256_adds_epi16(_mm256_packs_epi32(c, d), range.zero_above_min);
  return _mm256_add_epi8(_mm256_min_epu8(_mm256_packus_epi16(ab, cd), range.max_above_min),
                         range.min);
}

KERNSMITH_INLINE __m256i Narrow(__m256i a, __m256i b, __m256i c, __m256i d,
                                const OutputRange& range) {
  const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
  return _mm256_permutevar8x32_epi32(NarrowInLanes(a, b, c, d, range), order);
}

KERNSMITH_INLINE __m128i Narrow(__m256i a, __m256i b, const OutputRange& range) {
  return _mm256_castsi256_si128(Narrow(a, b, a, b, range));
}

KERNSMITH_INLINE __m128i Narrow(__m256i a, const OutputRange& range) { return Narrow(a, a, range); }

KERNSMITH_INLINE void StoreNarrowed(void* output, __m256i a, const OutputRange& range) {
  _mm_storeu_si64(output, Narrow(a, range));
}

KERNSMITH_INLINE void StoreNarrowed(void* output, __m256i a, __m256i b, const OutputRange& range) {
  _mm_storeu_si128(static_cast<__m128i*>(output), Narrow(a, b, range));
}

KERNSMITH_INLINE void StoreNarrowed(void* output, __m256i a, __m256i b, __m256i c, __m256i d,
                                    const OutputRange& range) {
  _mm256_storeu_si256(static_cast<__m256i*>(output), Narrow(a, b, c, d, range));
}

}  // namespace kernsmith::simd::inline v256
