// What matrix multiplication needs of this base. See src/simd/common/products.h.
#pragma once

#include "src/simd/avx512/dot.h"
#include "src/simd/avx512/half.h"
#include "src/simd/avx512/int.h"

#define KERNSMITH_CONVERTS_HALVES
namespace kernsmith::simd {
KERNSMITH_INLINE VecF32 LoadHalvesAsFloats(const uint16_t* source) { return LoadHalves(source); }
KERNSMITH_INLINE void StoreFloatsAsHalves(uint16_t* target, VecF32 v) { StoreHalves(target, v); }

// Each lane of `indices` picks one of the 32 lanes of a and b.
KERNSMITH_INLINE VecF32 Permute(VecF32 a, VecF32 b, VecI32 indices) {
  return _mm512_permutex2var_ps(a, indices, b);
}

// Copies of `part` side by side.
KERNSMITH_INLINE VecF32 Repeat(__m128 part) { return _mm512_broadcast_f32x4(part); }
KERNSMITH_INLINE VecF32 Repeat(__m256 part) { return _mm512_broadcast_f32x8(part); }
KERNSMITH_INLINE VecF32 Repeat(__m512 part) { return part; }

// Transposes a square of vectors, taken as halves or as quarters.
KERNSMITH_INLINE void TransposeParts(VecBytes (&v)[2]) {
  const VecBytes low = _mm512_shuffle_i64x2(v[0], v[1], 0x44);
  v[1] = _mm512_shuffle_i64x2(v[0], v[1], 0xEE);
  v[0] = low;
}

KERNSMITH_INLINE void TransposeParts(VecBytes (&v)[4]) {
  const VecBytes low01 = _mm512_shuffle_i64x2(v[0], v[1], 0x44);
  const VecBytes high01 = _mm512_shuffle_i64x2(v[0], v[1], 0xEE);
  const VecBytes low23 = _mm512_shuffle_i64x2(v[2], v[3], 0x44);
  const VecBytes high23 = _mm512_shuffle_i64x2(v[2], v[3], 0xEE);
  v[0] = _mm512_shuffle_i64x2(low01, low23, 0x88);
  v[1] = _mm512_shuffle_i64x2(low01, low23, 0xDD);
  v[2] = _mm512_shuffle_i64x2(high01, high23, 0x88);
  v[3] = _mm512_shuffle_i64x2(high01, high23, 0xDD);
}

// Two rows of int16, or four of bytes, become vectors of consecutive columns, a column to a lane.
// Unpacking works within 128 bits, so each row is first dealt out among those parts.
KERNSMITH_INLINE void InterleaveRows(VecBytes (&rows)[2]) {
  for (VecBytes& row : rows)
    row = _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), row);
  const VecBytes low = _mm512_unpacklo_epi16(rows[0], rows[1]);
  rows[1] = _mm512_unpackhi_epi16(rows[0], rows[1]);
  rows[0] = low;
}

KERNSMITH_INLINE void InterleaveRows(VecBytes (&rows)[4]) {
  for (VecBytes& row : rows)
    row = _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), row);
  const VecBytes low01 = _mm512_unpacklo_epi8(rows[0], rows[1]);
  const VecBytes high01 = _mm512_unpackhi_epi8(rows[0], rows[1]);
  const VecBytes low23 = _mm512_unpacklo_epi8(rows[2], rows[3]);
  const VecBytes high23 = _mm512_unpackhi_epi8(rows[2], rows[3]);
  rows[0] = _mm512_unpacklo_epi16(low01, low23);
  rows[1] = _mm512_unpackhi_epi16(low01, low23);
  rows[2] = _mm512_unpacklo_epi16(high01, high23);
  rows[3] = _mm512_unpackhi_epi16(high01, high23);
}

#if defined(__AVX512VNNI__)
// Sums that take vpdpwssd as one instruction. Given the intrinsic, Clang splits it in two to
// shorten the chain of additions, which a tile's many sums hide anyway.
struct FusedSums {
  VecI32 lanes;
};

KERNSMITH_INLINE FusedSums AddProducts(FusedSums sums, Pairs group, Pairs columns) {
#if defined(KERNSMITH_STAND_IN)
  sums.lanes = AddProducts(sums.lanes, group, columns);
#else
  asm("vpdpwssd %2, %1, %0" : "+v"(sums.lanes) : "v"(group.lanes), "v"(columns.lanes));
#endif
  return sums;
}
#endif
}  // namespace kernsmith::simd

// Builds on all of the above.
#include "src/simd/common/products.h"
