// What matrix multiplication needs of this base. See src/simd/common/products.h.
#pragma once

#include "src/simd/avx/dot.h"
#include "src/simd/avx/half.h"
#include "src/simd/avx/int.h"

#define KERNSMITH_CONVERTS_HALVES
namespace kernsmith::simd {
KERNSMITH_INLINE VecF32 LoadHalvesAsFloats(const uint16_t* source) { return LoadHalves(source); }
KERNSMITH_INLINE void StoreFloatsAsHalves(uint16_t* target, VecF32 v) { StoreHalves(target, v); }

// Two rows of int16, or four of bytes, become vectors of consecutive columns, a column to a lane.
// Unpacking works within 128 bits, so each row is first dealt out among those parts.
KERNSMITH_INLINE void InterleaveRows(VecBytes (&rows)[2]) {
  for (VecBytes& row : rows) row = _mm256_permute4x64_epi64(row, 0xD8);
  const VecBytes low = _mm256_unpacklo_epi16(rows[0], rows[1]);
  rows[1] = _mm256_unpackhi_epi16(rows[0], rows[1]);
  rows[0] = low;
}

KERNSMITH_INLINE void InterleaveRows(VecBytes (&rows)[4]) {
  for (VecBytes& row : rows)
    row = _mm256_permutevar8x32_epi32(row, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
  const VecBytes low01 = _mm256_unpacklo_epi8(rows[0], rows[1]);
  const VecBytes high01 = _mm256_unpackhi_epi8(rows[0], rows[1]);
  const VecBytes low23 = _mm256_unpacklo_epi8(rows[2], rows[3]);
  const VecBytes high23 = _mm256_unpackhi_epi8(rows[2], rows[3]);
  rows[0] = _mm256_unpacklo_epi16(low01, low23);
  rows[1] = _mm256_unpackhi_epi16(low01, low23);
  rows[2] = _mm256_unpacklo_epi16(high01, high23);
  rows[3] = _mm256_unpackhi_epi16(high01, high23);
}

#if defined(__AVXVNNI__)
// Sums that take vpdpwssd as one instruction. Given the intrinsic, Clang splits it in two to
// shorten the chain of additions, which a tile's many sums hide anyway.
struct FusedSums {
  VecI32 lanes;
};

KERNSMITH_INLINE FusedSums AddProducts(FusedSums sums, Pairs group, Pairs columns) {
#if defined(KERNSMITH_STAND_IN)
  sums.lanes = AddProducts(sums.lanes, group, columns);
#else
  asm("%{vex%} vpdpwssd %2, %1, %0" : "+x"(sums.lanes) : "x"(group.lanes), "x"(columns.lanes));
#endif
  return sums;
}
#endif
}  // namespace kernsmith::simd

// Builds on all of the above.
#include "src/simd/common/products.h"
