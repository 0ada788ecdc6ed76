// Table lookups, and stores of their 16-bit results.
//
//   Gather(table, indices)            table[index] in each lane.
//   StoreInt16(target, v, count)      `count` lanes, which are not negative, saturated to 32767.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/avx/int.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/sse/partial.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 Gather(const int32_t* table, VecI32 indices) {
  return _mm256_i32gather_epi32(table, indices, sizeof(int32_t));
}

KERNSMITH_INLINE void StoreInt16(uint16_t* target, VecI32 v, size_t count) {
  const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
  if (count == kLanes) return StoreUnaligned(target, words);
  StoreUpTo16Bytes(target, words, 2 * count);
}

}  // namespace kernsmith::simd
