// Quantized rows times low-bit weights, with AVX-512. See src/simd/scalar/lowbit.h.
#pragma once

#include "src/simd/avx512/int.h"
// After the types that it uses.
#include "src/simd/common/lowbit.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 LoadHalfScales(const int8_t* source) {
  return _mm512_cvtph_ps(LoadUnaligned<__m256i>(source));
}

KERNSMITH_INLINE void StoreShorts(int16_t* target, VecI32 low, VecI32 high) {
  const __m512i in_order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
  StoreBytes(target, _mm512_permutexvar_epi64(in_order, _mm512_packs_epi32(low, high)));
}

KERNSMITH_INLINE VecI32 LoadPairs(const int8_t* right) {
  return _mm512_cvtepi8_epi16(LoadUnaligned<__m256i>(right));
}

KERNSMITH_INLINE VecI32 AddPairProducts(VecI32 sums, VecI32 codes, VecI32 weights) {
  return Add(sums, _mm512_madd_epi16(codes, weights));
}

struct ShortSums {
  __m512i lanes;
};

KERNSMITH_INLINE ShortSums AddSmallProducts(ShortSums sums, VecI32 codes, VecI32 weights) {
  return {_mm512_add_epi16(sums.lanes, _mm512_maddubs_epi16(weights, codes))};
}

KERNSMITH_INLINE VecI32 Widen(ShortSums sums) {
  return _mm512_madd_epi16(sums.lanes, _mm512_set1_epi16(1));
}

#if defined(__AVX512VNNI__)
KERNSMITH_INLINE VecI32 AddQuadProducts(VecI32 sums, VecI32 codes, VecI32 weights) {
  return _mm512_dpbusd_epi32(sums, codes, weights);
}

KERNSMITH_INLINE VecI32 AddSmallProducts(VecI32 sums, VecI32 codes, VecI32 weights) {
  return _mm512_dpbusd_epi32(sums, weights, codes);
}
#endif

}  // namespace kernsmith::simd
