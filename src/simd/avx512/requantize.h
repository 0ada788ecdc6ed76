// Requantization of 16 channels. src/simd/scalar/requantize.h describes the functions.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/kernels/requantize/params.h"
#include "src/simd/inline.h"

namespace kernsmith::simd::inline v512 {

template <Requantization kMode>
static constexpr size_t kScaleBytes = 16 * PackedScaleBytes(kMode);

template <Requantization kMode>
struct Scales {
  __m512i multiplier;  // For tflite, doubled modulo 2^32.
  __m512i right_shift;
  __m512i rounding;
  __m512i left_shift;
  __m512i limit;
};

template <>
struct Scales<Requantization::kFp32> {
  __m512 scale;
};

template <Requantization kMode>
KERNSMITH_INLINE Scales<kMode> LoadScales(const void* packed) {
  if constexpr (kMode == Requantization::kFp32) {
    return {_mm512_loadu_ps(static_cast<const float*>(packed))};
  } else {
    const auto* planes = static_cast<const __m512i*>(packed);
    const __m512i multiplier = _mm512_loadu_si512(planes + kMultiplierPlane);
    return {
        .multiplier = _mm512_slli_epi32(multiplier, kMode == Requantization::kTflite ? 1 : 0),
        .right_shift = _mm512_loadu_si512(planes + kRightShiftPlane),
        .rounding = _mm512_loadu_si512(planes + kRoundingPlane),
        .left_shift = _mm512_loadu_si512(planes + kLeftShiftPlane),
        .limit = _mm512_loadu_si512(planes + kLimitPlane),
    };
  }
}

// The high word of a * b + kAddend, all signed.
template <int64_t kAddend>
KERNSMITH_INLINE __m512i HighProduct(__m512i a, __m512i b) {
  const __m512i addend = _mm512_set1_epi64(kAddend);
  const __m512i even = _mm512_add_epi64(_mm512_mul_epi32(a, b), addend);
  const __m512i odd = _mm512_add_epi64(
      _mm512_mul_epi32(_mm512_srli_epi64(a, 32), _mm512_srli_epi64(b, 32)), addend);
  return _mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB);
}

template <Requantization kMode>
KERNSMITH_INLINE __m512i LimitAndShiftLeft(__m512i sums, const Scales<kMode>& scales) {
  const __m512i lowest = _mm512_xor_si512(scales.limit, _mm512_set1_epi32(-1));
  const __m512i limited = _mm512_max_epi32(_mm512_min_epi32(sums, scales.limit), lowest);
  return _mm512_sllv_epi32(limited, scales.left_shift);
}

template <bool kGuard = true>
KERNSMITH_INLINE __m512i Requantize(__m512i sums, const Scales<Requantization::kFp32>& scales) {
  __m512 scaled = _mm512_mul_ps(_mm512_cvtepi32_ps(sums), scales.scale);
  // Whatever is out of range converts to INT32_MIN, which is right only for negative values.
  if constexpr (kGuard) scaled = _mm512_min_ps(scaled, _mm512_set1_ps(INT16_MAX));
  return _mm512_cvtps_epi32(scaled);
}

template <bool kGuard = true>
KERNSMITH_INLINE __m512i Requantize(__m512i sums, const Scales<Requantization::kRndnu>& scales) {
  if constexpr (kGuard) sums = LimitAndShiftLeft(sums, scales);
  const __m512i high = HighProduct<0>(sums, scales.multiplier);
  return _mm512_srav_epi32(_mm512_add_epi32(high, scales.rounding), scales.right_shift);
}

template <bool kGuard = true>
KERNSMITH_INLINE __m512i Requantize(__m512i sums, const Scales<Requantization::kTflite>& scales) {
  if constexpr (kGuard) sums = LimitAndShiftLeft(sums, scales);
  // Read as signed, the doubled multiplier is 2^32 too small: adding the sums makes up for that.
  const __m512i high =
      _mm512_add_epi32(HighProduct<int64_t{1} << 31>(sums, scales.multiplier), sums);
  const __m512i rounded = _mm512_add_epi32(_mm512_abs_epi32(high), scales.rounding);
  const __m512i magnitude = _mm512_srlv_epi32(rounded, scales.right_shift);
  return _mm512_mask_sub_epi32(magnitude, _mm512_movepi32_mask(sums), _mm512_setzero_si512(),
                               magnitude);
}

template <Requantization kMode>
KERNSMITH_INLINE __m512i RequantizeRectified(__m512i sums, const Scales<kMode>& scales) {
  if constexpr (kMode == Requantization::kTflite) {
    const __m512i positive = _mm512_max_epi32(sums, _mm512_setzero_si512());
    const __m512i half = _mm512_set1_epi64(int64_t{1} << 31);
    const __m512i even = _mm512_add_epi64(_mm512_mul_epu32(positive, scales.multiplier), half);
    const __m512i odd = _mm512_add_epi64(
        _mm512_mul_epu32(_mm512_srli_epi64(positive, 32), _mm512_srli_epi64(scales.multiplier, 32)),
        half);
    const __m512i high = _mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB);
    return _mm512_srlv_epi32(_mm512_add_epi32(high, scales.rounding), scales.right_shift);
  } else {
    return Requantize<false>(sums, scales);
  }
}

// The codes of four vectors.
using Codes = __m512i;

struct OutputRange {
  __m512i zero_above_min;
  __m512i max_above_min;
  __m512i min;
};

KERNSMITH_INLINE OutputRange LoadOutputRange(const OutputParams& params) {
  return {_mm512_set1_epi32(params.zero_above_min_x2), _mm512_set1_epi32(params.max_above_min_x4),
          _mm512_set1_epi32(params.min_x4)};
}

KERNSMITH_INLINE __m512i NarrowInLanes(__m512i a, __m512i b, __m512i c, __m512i d,
                                       const OutputRange& range) {
  const __m512i ab = _mm512_adds_epi16(_mm512_packs_epi32(a, b), range.zero_above_min);
  const __m512i cd = _mm512_adds_epi16(_mm512_packs_epi32(c, d), range.zero_above_min);
  return _mm512_add_epi8(_mm512_min_epu8(_mm512_packus_epi16(ab, cd), range.max_above_min),
                         range.min);
}

KERNSMITH_INLINE __m512i Narrow(__m512i a, __m512i b, __m512i c, __m512i d,
                                const OutputRange& range) {
  const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  return _mm512_permutexvar_epi32(order, NarrowInLanes(a, b, c, d, range));
}

KERNSMITH_INLINE __m256i Narrow(__m512i a, __m512i b, const OutputRange& range) {
  return _mm512_castsi512_si256(Narrow(a, b, a, b, range));
}

KERNSMITH_INLINE __m128i Narrow(__m512i a, const OutputRange& range) {
  return _mm256_castsi256_si128(Narrow(a, a, range));
}

KERNSMITH_INLINE void StoreNarrowed(void* output, __m512i a, const OutputRange& range) {
  _mm_storeu_si128(static_cast<__m128i*>(output), Narrow(a, range));
}

KERNSMITH_INLINE void StoreNarrowed(void* output, __m512i a, __m512i b, const OutputRange& range) {
  _mm256_storeu_si256(static_cast<__m256i*>(output), Narrow(a, b, range));
}

KERNSMITH_INLINE void StoreNarrowed(void* output, __m512i a, __m512i b, __m512i c, __m512i d,
                                    const OutputRange& range) {
  _mm512_storeu_si512(output, Narrow(a, b, c, d, range));
}

}  // namespace kernsmith::simd::inline v512
