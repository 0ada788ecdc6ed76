// The inner step of a matrix product, 16 columns a vector. See src/simd/scalar/dot.h.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd::inline v512 {

KERNSMITH_INLINE __m512 LoadColumns(const float* right) { return _mm512_loadu_ps(right); }
KERNSMITH_INLINE __m512i LoadColumns(const int32_t* right) { return _mm512_loadu_si512(right); }

template <typename T>
using Sums = decltype(LoadColumns(static_cast<const T*>(nullptr)));

KERNSMITH_INLINE __m512 BroadcastGroup(const float* left) { return _mm512_set1_ps(*left); }

KERNSMITH_INLINE __m512 AddProducts(__m512 sums, __m512 group, __m512 columns) {
  return _mm512_fmadd_ps(group, columns, sums);
}

// Two int16 a lane.
struct Pairs {
  __m512i lanes;
};

KERNSMITH_INLINE Pairs LoadColumns(const int16_t* right) { return {LoadUnaligned<__m512i>(right)}; }

KERNSMITH_INLINE Pairs BroadcastGroup(const int16_t* left) {
  return {_mm512_set1_epi32(LoadUnaligned<int32_t>(left))};
}

KERNSMITH_INLINE __m512i AddProducts(__m512i sums, Pairs group, Pairs columns) {
#if defined(__AVX512VNNI__)
  return _mm512_dpwssd_epi32(sums, group.lanes, columns.lanes);
#else
  return _mm512_add_epi32(sums, _mm512_madd_epi16(group.lanes, columns.lanes));
#endif
}

// Four bytes a lane: unsigned from the left, signed from the right.
struct Quads {
  __m512i lanes;
};

KERNSMITH_INLINE Quads LoadColumns(const int8_t* right) { return {LoadUnaligned<__m512i>(right)}; }

KERNSMITH_INLINE Quads BroadcastGroup(const uint8_t* left) {
  return {_mm512_set1_epi32(LoadUnaligned<int32_t>(left))};
}

#if defined(__AVX512VNNI__)
KERNSMITH_INLINE __m512i AddProducts(__m512i sums, Quads group, Quads columns) {
  return _mm512_dpbusd_epi32(sums, group.lanes, columns.lanes);
}
#endif

// Split sums give each of 8 columns two adjacent lanes, which take two adjacent groups of a row.
KERNSMITH_INLINE __m512i LoadSplitSums(const int32_t* sums) {
  return _mm512_cvtepu32_epi64(LoadUnaligned<__m256i>(sums));
}

KERNSMITH_INLINE __m512 LoadSplitSums(const float* sums) {
  return _mm512_castsi512_ps(_mm512_cvtepu32_epi64(LoadUnaligned<__m256i>(sums)));
}

KERNSMITH_INLINE __m512 BroadcastTwoGroups(const float* left) {
  return _mm512_castsi512_ps(_mm512_set1_epi64(LoadUnaligned<int64_t>(left)));
}

KERNSMITH_INLINE Quads BroadcastTwoGroups(const uint8_t* left) {
  return {_mm512_set1_epi64(LoadUnaligned<int64_t>(left))};
}

// Lanes `first`, `first` + 2 and so on of a, and then of b.
KERNSMITH_INLINE __m512i EveryOtherLane(__m512i a, __m512i b, int first) {
  const __m512i even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  return _mm512_permutex2var_epi32(a, _mm512_add_epi32(even, _mm512_set1_epi32(first)), b);
}

// The totals of a's columns, and then of b's.
KERNSMITH_INLINE __m512i JoinSplitSums(__m512i a, __m512i b) {
  return _mm512_add_epi32(EveryOtherLane(a, b, 0), EveryOtherLane(a, b, 1));
}

KERNSMITH_INLINE __m512 JoinSplitSums(__m512 a, __m512 b) {
  const __m512i a_bits = _mm512_castps_si512(a);
  const __m512i b_bits = _mm512_castps_si512(b);
  return _mm512_add_ps(_mm512_castsi512_ps(EveryOtherLane(a_bits, b_bits, 0)),
                       _mm512_castsi512_ps(EveryOtherLane(a_bits, b_bits, 1)));
}

}  // namespace kernsmith::simd::inline v512
