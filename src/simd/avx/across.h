// Operations across lanes. src/simd/common/across.h describes the functions.
#pragma once

#include <cstdint>

#include "src/simd/avx/int.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 MulHighRoundedLanes(VecI32 a, VecI32 b) {
  const __m256i half = _mm256_set1_epi64x(int64_t{1} << 30);
  const __m256i even = _mm256_add_epi64(_mm256_mul_epi32(a, b), half);
  const __m256i odd =
      _mm256_add_epi64(_mm256_mul_epi32(_mm256_srli_epi64(a, 32), _mm256_srli_epi64(b, 32)), half);
  return _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd, 1), 0xAA);
}

KERNSMITH_INLINE VecI32 LookUp(const int32_t* table, VecI32 indices) {
  return _mm256_i32gather_epi32(table, indices, sizeof(int32_t));
}

}  // namespace kernsmith::simd

#include "src/simd/common/across.h"
