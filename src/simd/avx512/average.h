// What it takes to add up bytes and rescale their sums.
#pragma once

#include <cstdint>

#include "src/simd/avx512/int.h"
#include "src/simd/inline.h"

namespace kernsmith::simd {

// Bytes 1 and 3 of each lane, as its two 16-bit halves.
KERNSMITH_INLINE VecI32 OddBytes(VecI32 v) { return _mm512_srli_epi16(v, 8); }

// a * b / 2^31 with ties up, where b is not negative.
KERNSMITH_INLINE VecI32 MulHighRounded(VecI32 a, int32_t b) {
  const __m512i half = _mm512_set1_epi64(int64_t{1} << 30);
  const __m512i even = _mm512_add_epi64(_mm512_mul_epi32(a, Splat(b)), half);
  const __m512i odd = _mm512_add_epi64(_mm512_mul_epi32(_mm512_srli_epi64(a, 32), Splat(b)), half);
  return Select(0xAAAA, _mm512_slli_epi64(odd, 1), _mm512_srli_epi64(even, 31));
}

}  // namespace kernsmith::simd
