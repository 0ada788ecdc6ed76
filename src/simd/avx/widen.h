// Products of 8-bit codes and their 32-bit sums, in 256-bit x86 registers. Needs AVX2.
// See docs/families/dwconv.md.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "src/simd/avx/int.h"
#include "src/simd/inline.h"

namespace kernsmith::simd {

using VecI16 = __m256i;

KERNSMITH_INLINE VecI16 LoadAligned(const int16_t* source) {
  return _mm256_load_si256(reinterpret_cast<const __m256i*>(source));
}

KERNSMITH_INLINE VecI16 LoadWiden16(const int8_t* source) {
  return _mm256_cvtepi8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(source)));
}

KERNSMITH_INLINE VecI16 Mul16(VecI16 a, VecI16 b) { return _mm256_mullo_epi16(a, b); }
KERNSMITH_INLINE VecI16 MulAdd16(VecI16 a, VecI16 b, VecI16 c) {
  return _mm256_add_epi16(Mul16(a, b), c);
}
KERNSMITH_INLINE VecI32 MulAdd32(VecI32 a, VecI32 b, VecI32 c) { return Add(Mul(a, b), c); }

KERNSMITH_INLINE void AddWidened(VecI16 v, VecI32& low, VecI32& high) {
  low = Add(low, _mm256_cvtepi16_epi32(_mm256_castsi256_si128(v)));
  high = Add(high, _mm256_cvtepi16_epi32(_mm256_extracti128_si256(v, 1)));
}

KERNSMITH_INLINE void MulAddWidened(VecI16 a, VecI16 b, VecI32& low, VecI32& high) {
  AddWidened(Mul16(a, b), low, high);
}

// Interleaving before widening keeps the lanes in order.
KERNSMITH_INLINE void LoadPairs(const uint8_t* even, const uint8_t* odd, VecI16& low,
                                VecI16& high) {
  const __m128i a = _mm_loadu_si128(reinterpret_cast<const __m128i*>(even));
  const __m128i b = _mm_loadu_si128(reinterpret_cast<const __m128i*>(odd));
  low = _mm256_cvtepu8_epi16(_mm_unpacklo_epi8(a, b));
  high = _mm256_cvtepu8_epi16(_mm_unpackhi_epi8(a, b));
}

KERNSMITH_INLINE VecI32 MulAddPairs(VecI16 a, VecI16 b, VecI32 c) {
  return Add(_mm256_madd_epi16(a, b), c);
}

}  // namespace kernsmith::simd
