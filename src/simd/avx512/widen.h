// Products of 8-bit codes and their 32-bit sums, in 512-bit x86 registers.
// See docs/families/dwconv.md.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "src/simd/avx512/int.h"
#include "src/simd/inline.h"

namespace kernsmith::simd {

using VecI16 = __m512i;

KERNSMITH_INLINE VecI16 LoadAligned(const int16_t* source) { return _mm512_load_si512(source); }

KERNSMITH_INLINE VecI32 MulAdd32(VecI32 a, VecI32 b, VecI32 c) { return Add(Mul(a, b), c); }

// The loads broadcast for free, and then a byte shuffle within each 128-bit lane both widens and
// interleaves.
KERNSMITH_INLINE VecI16 LoadPairs(const uint8_t* even, const uint8_t* odd) {
  // Both words of 32-bit lane i ask for byte i; a high byte of 0x80 asks for zero.
  const VecI32 lane = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
  const VecI32 control = Or(Mul(lane, Splat(0x00010001)), _mm512_set1_epi16(INT16_MIN));
  constexpr __mmask64 kOddWords = 0xCCCC'CCCC'CCCC'CCCC;
  const __m512i a = _mm512_broadcast_i32x4(_mm_loadu_si128(reinterpret_cast<const __m128i*>(even)));
  const __m512i b = _mm512_broadcast_i32x4(_mm_loadu_si128(reinterpret_cast<const __m128i*>(odd)));
  return _mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(a, control), kOddWords, b, control);
}

KERNSMITH_INLINE void LoadPairs(const uint8_t* even, const uint8_t* odd, VecI16& low,
                                VecI16& high) {
  low = LoadPairs(even, odd);
  high = LoadPairs(even + kLanes, odd + kLanes);
}

KERNSMITH_INLINE VecI32 MulAddPairs(VecI16 a, VecI16 b, VecI32 c) {
  return Add(_mm512_madd_epi16(a, b), c);
}

// Interleaves 64 bytes from each pointer into four vectors of consecutive channels. Unpacking stays
// within 128-bit lanes, so each load first deals its groups of four channels out to the lanes.
KERNSMITH_INLINE void LoadQuads(const uint8_t* x0, const uint8_t* x1, const uint8_t* x2,
                                const uint8_t* x3, VecI32* quads) {
  const VecI32 deal = _mm512_set_epi32(15, 11, 7, 3, 14, 10, 6, 2, 13, 9, 5, 1, 12, 8, 4, 0);
  const __m512i a = _mm512_permutexvar_epi32(deal, LoadBytes(x0));
  const __m512i b = _mm512_permutexvar_epi32(deal, LoadBytes(x1));
  const __m512i c = _mm512_permutexvar_epi32(deal, LoadBytes(x2));
  const __m512i d = _mm512_permutexvar_epi32(deal, LoadBytes(x3));
  quads[0] = _mm512_unpacklo_epi16(_mm512_unpacklo_epi8(a, b), _mm512_unpacklo_epi8(c, d));
  quads[1] = _mm512_unpackhi_epi16(_mm512_unpacklo_epi8(a, b), _mm512_unpacklo_epi8(c, d));
  quads[2] = _mm512_unpacklo_epi16(_mm512_unpackhi_epi8(a, b), _mm512_unpackhi_epi8(c, d));
  quads[3] = _mm512_unpackhi_epi16(_mm512_unpackhi_epi8(a, b), _mm512_unpackhi_epi8(c, d));
}

}  // namespace kernsmith::simd
