// What it takes to add up bytes and rescale their sums.
#pragma once

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/sse/int.h"

namespace kernsmith::simd {

// Bytes 1 and 3 of each lane, as its two 16-bit halves.
KERNSMITH_INLINE VecI32 OddBytes(VecI32 v) { return _mm_srli_epi16(v, 8); }

// a * b / 2^31 with ties up, where b is not negative.
KERNSMITH_INLINE VecI32 MulHighRounded(VecI32 a, int32_t b) {
  // SSE2 multiplies only unsigned lanes. Adding 2^31 to a makes it one, and adds b to the result.
  const __m128i raised = Xor(a, Splat(INT32_MIN));
  const __m128i half = _mm_set1_epi64x(int64_t{1} << 30);
  const __m128i even = _mm_add_epi64(_mm_mul_epu32(raised, Splat(b)), half);
  const __m128i odd = _mm_add_epi64(_mm_mul_epu32(_mm_srli_epi64(raised, 32), Splat(b)), half);
  return Sub(Or(_mm_srli_epi64(even, 31), _mm_slli_epi64(_mm_srli_epi64(odd, 31), 32)), Splat(b));
}

}  // namespace kernsmith::simd
