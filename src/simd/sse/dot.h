// The inner step of a matrix product, 4 columns a vector, with SSE. See src/simd/scalar/dot.h.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd::inline v128 {

KERNSMITH_INLINE __m128 LoadColumns(const float* right) { return _mm_loadu_ps(right); }
KERNSMITH_INLINE __m128i LoadColumns(const int32_t* right) { return LoadUnaligned<__m128i>(right); }

template <typename T>
using Sums = decltype(LoadColumns(static_cast<const T*>(nullptr)));

KERNSMITH_INLINE __m128 BroadcastGroup(const float* left) { return _mm_set1_ps(*left); }

KERNSMITH_INLINE __m128 AddProducts(__m128 sums, __m128 group, __m128 columns) {
#if defined(__FMA__)
  return _mm_fmadd_ps(group, columns, sums);
#else
  return _mm_add_ps(sums, _mm_mul_ps(group, columns));
#endif
}

// Integers go two int16 a lane.
KERNSMITH_INLINE __m128i LoadColumns(const int16_t* right) { return LoadUnaligned<__m128i>(right); }

KERNSMITH_INLINE __m128i BroadcastGroup(const int16_t* left) {
  return _mm_set1_epi32(LoadUnaligned<int32_t>(left));
}

KERNSMITH_INLINE __m128i AddProducts(__m128i sums, __m128i group, __m128i columns) {
  return _mm_add_epi32(sums, _mm_madd_epi16(group, columns));
}

template <typename T>
using RowGroups = __m128i;

KERNSMITH_INLINE void LoadGroups(const int8_t* left, __m128i& groups) {
  const __m128i bytes = _mm_loadu_si64(left);
#if defined(__SSE4_1__)
  groups = _mm_cvtepi8_epi16(bytes);
#else
  groups = _mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8);
#endif
}

template <int kGroup>
KERNSMITH_INLINE __m128i AddLaneProducts(__m128i sums, __m128i groups, __m128i columns) {
  sums = AddProducts(sums, _mm_shuffle_epi32(groups, kGroup * 0x55), columns);
  asm("" : "+x"(sums));  // Or the compiler regroups a step's additions, and spills the products.
  return sums;
}

}  // namespace kernsmith::simd::inline v128
