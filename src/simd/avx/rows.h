// Image rows in 32 uint8. Needs AVX2. src/simd/scalar/rows.h describes the functions.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/avx/dot.h"
#include "src/simd/avx/int.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

// The one or two pieces that fill 128 bits.
template <size_t kRows>
KERNSMITH_INLINE __m128i LoadHalfOfRows(const std::byte* const* rows, size_t step, size_t offset) {
  if constexpr (kRows == 2) return LoadUnaligned<__m128i>(rows[0] + offset);
  return _mm_set_epi64x(LoadUnaligned<int64_t>(rows[step] + offset),
                        LoadUnaligned<int64_t>(rows[0] + offset));
}

template <size_t kRows>
KERNSMITH_INLINE VecBytes LoadRows(const std::byte* const* rows, size_t step, size_t offset) {
  if constexpr (kRows == 1) return LoadBytes(rows[0] + offset);
  return _mm256_set_m128i(LoadHalfOfRows<kRows>(rows + kRows / 2 * step, step, offset),
                          LoadHalfOfRows<kRows>(rows, step, offset));
}

template <size_t kRows>
KERNSMITH_INLINE VecBytes ShiftInRow(VecBytes v, const std::byte* source) {
  if constexpr (kRows == 1) return LoadBytes(source);
  if constexpr (kRows == 2) {
    return _mm256_set_m128i(LoadUnaligned<__m128i>(source), _mm256_extracti128_si256(v, 1));
  }
  return _mm256_blend_epi32(_mm256_permute4x64_epi64(v, _MM_SHUFFLE(3, 3, 2, 1)),
                            _mm256_set1_epi64x(LoadUnaligned<int64_t>(source)), 0xC0);
}

template <size_t kRows>
KERNSMITH_INLINE void StoreRows(std::byte* const* rows, size_t offset, VecBytes v) {
  const __m128i halves[] = {_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1)};
  KERNSMITH_UNROLL
  for (size_t left = kRows; left != 0; --left) {
    const size_t i = left - 1;
    if constexpr (kRows == 1) StoreBytes(rows[i] + offset, v);
    if constexpr (kRows == 2) StoreUnaligned(rows[i] + offset, halves[i]);
    // As a double, the high half goes straight to memory.
    if constexpr (kRows == 4)
      StoreUnaligned(rows[i] + offset, _mm_castsi128_pd(halves[i / 2])[i % 2]);
  }
}

KERNSMITH_INLINE VecBytes NarrowRectified(VecI32 a, VecI32 b, VecI32 c, VecI32 d) {
  return _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
}

KERNSMITH_INLINE VecBytes ZipBytes(VecBytes a, VecBytes b, size_t half) {
  return half == 0 ? _mm256_unpacklo_epi8(a, b) : _mm256_unpackhi_epi8(a, b);
}

KERNSMITH_INLINE Quads SpreadQuads(VecBytes a, VecBytes b, VecBytes c, VecBytes d, size_t plane) {
  const VecBytes ab = ZipBytes(a, b, plane / 2);
  const VecBytes cd = ZipBytes(c, d, plane / 2);
  return {plane % 2 == 0 ? _mm256_unpacklo_epi16(ab, cd) : _mm256_unpackhi_epi16(ab, cd)};
}

KERNSMITH_INLINE Pairs SpreadPairs(VecBytes a, VecBytes b, size_t plane) {
  return {ZipBytes(ZipBytes(a, b, plane / 2), _mm256_setzero_si256(), plane % 2)};
}

}  // namespace kernsmith::simd
