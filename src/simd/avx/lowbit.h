// Quantized rows times low-bit weights, with AVX2. See src/simd/scalar/lowbit.h.
#pragma once

#include "src/simd/avx/int.h"
// After the types that it uses.
#include "src/simd/common/lowbit.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 LoadHalfScales(const int8_t* source) {
  return _mm256_cvtph_ps(LoadUnaligned<__m128i>(source));
}

KERNSMITH_INLINE void StoreShorts(int16_t* target, VecI32 low, VecI32 high) {
  StoreBytes(target, _mm256_permute4x64_epi64(_mm256_packs_epi32(low, high), 0xD8));
}

KERNSMITH_INLINE VecI32 LoadPairs(const int8_t* right) {
  return _mm256_cvtepi8_epi16(LoadUnaligned<__m128i>(right));
}

KERNSMITH_INLINE VecI32 AddPairProducts(VecI32 sums, VecI32 codes, VecI32 weights) {
  return Add(sums, _mm256_madd_epi16(codes, weights));
}

struct ShortSums {
  __m256i lanes;
};

KERNSMITH_INLINE ShortSums AddSmallProducts(ShortSums sums, VecI32 codes, VecI32 weights) {
  return {_mm256_add_epi16(sums.lanes, _mm256_maddubs_epi16(weights, codes))};
}

KERNSMITH_INLINE VecI32 Widen(ShortSums sums) {
  return _mm256_madd_epi16(sums.lanes, _mm256_set1_epi16(1));
}

#if defined(__AVXVNNI__) || defined(__AVX512VNNI__)
KERNSMITH_INLINE VecI32 AddQuadProducts(VecI32 sums, VecI32 codes, VecI32 weights) {
#if defined(__AVXVNNI__)
  return _mm256_dpbusd_avx_epi32(sums, codes, weights);
#else
  return _mm256_dpbusd_epi32(sums, codes, weights);
#endif
}

KERNSMITH_INLINE VecI32 AddSmallProducts(VecI32 sums, VecI32 codes, VecI32 weights) {
  return AddQuadProducts(sums, weights, codes);
}
#endif

}  // namespace kernsmith::simd
