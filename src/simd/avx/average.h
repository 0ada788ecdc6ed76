// What it takes to add up bytes and rescale their sums.
#pragma once

#include <cstdint>

#include "src/simd/avx/int.h"
#include "src/simd/inline.h"

namespace kernsmith::simd {

// Bytes 1 and 3 of each lane, as its two 16-bit halves.
KERNSMITH_INLINE VecI32 OddBytes(VecI32 v) { return _mm256_srli_epi16(v, 8); }

// a * b / 2^31 with ties up, where b is not negative.
KERNSMITH_INLINE VecI32 MulHighRounded(VecI32 a, int32_t b) {
  const __m256i half = _mm256_set1_epi64x(int64_t{1} << 30);
  const __m256i even = _mm256_add_epi64(_mm256_mul_epi32(a, Splat(b)), half);
  const __m256i odd = _mm256_add_epi64(_mm256_mul_epi32(_mm256_srli_epi64(a, 32), Splat(b)), half);
  return _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd, 1), 0xAA);
}

}  // namespace kernsmith::simd
