// Operations across lanes. src/simd/common/across.h describes the functions.
#pragma once

#include <cstdint>

#include "src/simd/avx512/int.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 MulHighRoundedLanes(VecI32 a, VecI32 b) {
  const __m512i half = _mm512_set1_epi64(int64_t{1} << 30);
  const __m512i even = _mm512_add_epi64(_mm512_mul_epi32(a, b), half);
  const __m512i odd =
      _mm512_add_epi64(_mm512_mul_epi32(_mm512_srli_epi64(a, 32), _mm512_srli_epi64(b, 32)), half);
  return Select(0xAAAA, _mm512_slli_epi64(odd, 1), _mm512_srli_epi64(even, 31));
}

KERNSMITH_INLINE VecI32 LookUp(const int32_t* table, VecI32 indices) {
  return _mm512_i32gather_epi32(indices, table, sizeof(int32_t));
}

}  // namespace kernsmith::simd

#include "src/simd/common/across.h"
