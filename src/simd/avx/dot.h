// The inner step of a matrix product, 8 columns a vector. See src/simd/scalar/dot.h.
#pragma once

#include <immintrin.h>

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd::inline v256 {

KERNSMITH_INLINE __m256 LoadColumns(const float* right) { return _mm256_loadu_ps(right); }
KERNSMITH_INLINE __m256i LoadColumns(const int32_t* right) { return LoadUnaligned<__m256i>(right); }

template <typename T>
using Sums = decltype(LoadColumns(static_cast<const T*>(nullptr)));

KERNSMITH_INLINE __m256 BroadcastGroup(const float* left) { return _mm256_set1_ps(*left); }

KERNSMITH_INLINE __m256 AddProducts(__m256 sums, __m256 group, __m256 columns) {
#if defined(__FMA__)
  return _mm256_fmadd_ps(group, columns, sums);
#else
  return _mm256_add_ps(sums, _mm256_mul_ps(group, columns));
#endif
}

// Two int16 a lane.
struct Pairs {
  __m256i lanes;
};

KERNSMITH_INLINE Pairs LoadColumns(const int16_t* right) { return {LoadUnaligned<__m256i>(right)}; }

KERNSMITH_INLINE Pairs BroadcastGroup(const int16_t* left) {
  return {_mm256_set1_epi32(LoadUnaligned<int32_t>(left))};
}

KERNSMITH_INLINE __m256i AddProducts(__m256i sums, Pairs group, Pairs columns) {
#if defined(__AVXVNNI__)
  return _mm256_dpwssd_avx_epi32(sums, group.lanes, columns.lanes);
#elif defined(__AVX512VNNI__)
  return _mm256_dpwssd_epi32(sums, group.lanes, columns.lanes);
#else
  return _mm256_add_epi32(sums, _mm256_madd_epi16(group.lanes, columns.lanes));
#endif
}

// Four bytes a lane: unsigned from the left, signed from the right.
struct Quads {
  __m256i lanes;
};

KERNSMITH_INLINE Quads LoadColumns(const int8_t* right) { return {LoadUnaligned<__m256i>(right)}; }

KERNSMITH_INLINE Quads BroadcastGroup(const uint8_t* left) {
  return {_mm256_set1_epi32(LoadUnaligned<int32_t>(left))};
}

#if defined(__AVXVNNI__) || defined(__AVX512VNNI__)
KERNSMITH_INLINE __m256i AddProducts(__m256i sums, Quads group, Quads columns) {
#if defined(__AVXVNNI__)
  return _mm256_dpbusd_avx_epi32(sums, group.lanes, columns.lanes);
#else
  return _mm256_dpbusd_epi32(sums, group.lanes, columns.lanes);
#endif
}
#endif

}  // namespace kernsmith::simd::inline v256
