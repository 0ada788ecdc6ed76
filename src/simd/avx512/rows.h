// Image rows in 64 uint8. src/simd/scalar/rows.h describes the functions.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/avx512/dot.h"
#include "src/simd/avx512/int.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

// One piece, in every position.
template <size_t kRows>
KERNSMITH_INLINE VecBytes BroadcastRow(const std::byte* source) {
  if constexpr (kRows == 1) return LoadBytes(source);
  if constexpr (kRows == 2) return _mm512_broadcast_i64x4(LoadUnaligned<__m256i>(source));
  if constexpr (kRows == 4) return _mm512_broadcast_i32x4(LoadUnaligned<__m128i>(source));
  if constexpr (kRows == 8) return _mm512_set1_epi64(LoadUnaligned<int64_t>(source));
}

template <size_t kRows>
KERNSMITH_INLINE VecBytes LoadRows(const std::byte* const* rows, size_t step, size_t offset) {
  constexpr size_t kWords = 8 / kRows;  // Of 64 bits, in a piece.
  VecBytes v = BroadcastRow<kRows>(rows[0] + offset);
  KERNSMITH_UNROLL
  for (size_t i = 1; i < kRows; ++i) {
    const auto piece = static_cast<__mmask8>(((1U << kWords) - 1) << (i * kWords));
    v = _mm512_mask_mov_epi64(v, piece, BroadcastRow<kRows>(rows[i * step] + offset));
  }
  return v;
}

template <size_t kRows>
KERNSMITH_INLINE VecBytes ShiftInRow(VecBytes v, const std::byte* source) {
  if constexpr (kRows == 1) return LoadBytes(source);
  return _mm512_alignr_epi64(BroadcastRow<kRows>(source), v, 8 / kRows % 8);
}

template <size_t kRows>
KERNSMITH_INLINE void StoreRows(std::byte* const* rows, size_t offset, VecBytes v) {
  if constexpr (kRows == 1) {
    StoreBytes(rows[0] + offset, v);
  } else if constexpr (kRows == 2) {
    StoreUnaligned(rows[1] + offset, _mm512_extracti64x4_epi64(v, 1));
    StoreUnaligned(rows[0] + offset, _mm512_castsi512_si256(v));
  } else {
    const __m128i quarters[] = {_mm512_castsi512_si128(v), _mm512_extracti32x4_epi32(v, 1),
                                _mm512_extracti32x4_epi32(v, 2), _mm512_extracti32x4_epi32(v, 3)};
    KERNSMITH_UNROLL
    for (size_t left = kRows; left != 0; --left) {
      const size_t i = left - 1;
      if constexpr (kRows == 4) {
        StoreUnaligned(rows[i] + offset, quarters[i]);
      } else {
        // As a double, the high half goes straight to memory.
        StoreUnaligned(rows[i] + offset, _mm_castsi128_pd(quarters[i / 2])[i % 2]);
      }
    }
  }
}

KERNSMITH_INLINE VecBytes NarrowRectified(VecI32 a, VecI32 b, VecI32 c, VecI32 d) {
  return _mm512_packus_epi16(_mm512_packs_epi32(a, b), _mm512_packs_epi32(c, d));
}

KERNSMITH_INLINE VecBytes ZipBytes(VecBytes a, VecBytes b, size_t half) {
  return half == 0 ? _mm512_unpacklo_epi8(a, b) : _mm512_unpackhi_epi8(a, b);
}

KERNSMITH_INLINE Quads SpreadQuads(VecBytes a, VecBytes b, VecBytes c, VecBytes d, size_t plane) {
  const VecBytes ab = ZipBytes(a, b, plane / 2);
  const VecBytes cd = ZipBytes(c, d, plane / 2);
  return {plane % 2 == 0 ? _mm512_unpacklo_epi16(ab, cd) : _mm512_unpackhi_epi16(ab, cd)};
}

KERNSMITH_INLINE Pairs SpreadPairs(VecBytes a, VecBytes b, size_t plane) {
  return {ZipBytes(ZipBytes(a, b, plane / 2), _mm512_setzero_si512(), plane % 2)};
}

}  // namespace kernsmith::simd
