// Products of 8-bit codes and their 32-bit sums, in 128-bit x86 registers. Needs SSE2, and uses
// SSE4.1 and XOP where the ISA has them. See docs/families/dwconv.md.
#pragma once

#include <immintrin.h>
#if defined(__XOP__)
#include <x86intrin.h>
#endif

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/sse/int.h"

namespace kernsmith::simd {

using VecI16 = __m128i;

// Without VEX encoding, only an aligned load can be folded into the multiplication.
KERNSMITH_INLINE VecI16 LoadAligned(const int16_t* source) {
  return _mm_load_si128(reinterpret_cast<const __m128i*>(source));
}

KERNSMITH_INLINE VecI16 LoadWiden16(const int8_t* source) {
  const __m128i bytes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(source));
#if defined(__SSE4_1__)
  return _mm_cvtepi8_epi16(bytes);
#else
  return _mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8);
#endif
}

KERNSMITH_INLINE VecI16 Mul16(VecI16 a, VecI16 b) { return _mm_mullo_epi16(a, b); }

#if defined(__XOP__)
KERNSMITH_INLINE VecI16 MulAdd16(VecI16 a, VecI16 b, VecI16 c) { return _mm_macc_epi16(a, b, c); }
KERNSMITH_INLINE VecI32 MulAdd32(VecI32 a, VecI32 b, VecI32 c) { return _mm_macc_epi32(a, b, c); }
#else
KERNSMITH_INLINE VecI16 MulAdd16(VecI16 a, VecI16 b, VecI16 c) {
  return _mm_add_epi16(Mul16(a, b), c);
}
KERNSMITH_INLINE VecI32 MulAdd32(VecI32 a, VecI32 b, VecI32 c) { return Add(Mul(a, b), c); }
#endif

KERNSMITH_INLINE void AddWidened(VecI16 v, VecI32& low, VecI32& high) {
#if defined(__SSE4_1__)
  low = Add(low, _mm_cvtepi16_epi32(v));
#else
  low = Add(low, _mm_srai_epi32(_mm_unpacklo_epi16(v, v), 16));
#endif
  high = Add(high, _mm_srai_epi32(_mm_unpackhi_epi16(v, v), 16));
}

KERNSMITH_INLINE void MulAddWidened(VecI16 a, VecI16 b, VecI32& low, VecI32& high) {
  AddWidened(Mul16(a, b), low, high);
}

KERNSMITH_INLINE void LoadPairs(const int8_t* even, const int8_t* odd, VecI16& low, VecI16& high) {
  const VecI16 a = LoadWiden16(even);
  const VecI16 b = LoadWiden16(odd);
  low = _mm_unpacklo_epi16(a, b);
  high = _mm_unpackhi_epi16(a, b);
}

KERNSMITH_INLINE VecI32 MulAddPairs(VecI16 a, VecI16 b, VecI32 c) {
  return Add(_mm_madd_epi16(a, b), c);
}

}  // namespace kernsmith::simd
