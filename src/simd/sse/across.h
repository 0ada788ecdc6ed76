// Operations across lanes. src/simd/common/across.h describes the functions.
#pragma once

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/sse/int.h"

namespace kernsmith::simd {

// SSE2 multiplies only unsigned lanes. A negative factor then adds 2^32 times the other.
KERNSMITH_INLINE VecI32 MulHighRoundedLanes(VecI32 a, VecI32 b) {
  const __m128i half = _mm_set1_epi64x(int64_t{1} << 30);
  const __m128i even = _mm_add_epi64(_mm_mul_epu32(a, b), half);
  const __m128i odd =
      _mm_add_epi64(_mm_mul_epu32(_mm_srli_epi64(a, 32), _mm_srli_epi64(b, 32)), half);
  const VecI32 product =
      Or(_mm_srli_epi64(_mm_slli_epi64(even, 1), 32), _mm_slli_epi64(_mm_srli_epi64(odd, 31), 32));
  const VecI32 excess = Add(And(ShiftRight(a, 31), b), And(ShiftRight(b, 31), a));
  return Sub(product, Add(excess, excess));
}

KERNSMITH_INLINE VecI32 LookUp(const int32_t* table, VecI32 indices) {
  int32_t at[kLanes];
  Store(at, indices);
  return _mm_setr_epi32(table[at[0]], table[at[1]], table[at[2]], table[at[3]]);
}

}  // namespace kernsmith::simd

#include "src/simd/common/across.h"
