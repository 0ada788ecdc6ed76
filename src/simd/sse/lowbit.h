// Quantized rows times low-bit weights, with SSE2. See src/simd/scalar/lowbit.h.
#pragma once

#include "src/simd/soft_half.h"
#include "src/simd/sse/int.h"
// After the types that it uses.
#include "src/simd/common/lowbit.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 LoadHalfScales(const int8_t* source) {
  using Bits = uint32_t __attribute__((vector_size(16)));
  const __m128i halves = _mm_unpacklo_epi16(_mm_loadu_si64(source), _mm_setzero_si128());
  return HalfToFloat<VecF32>(__builtin_bit_cast(Bits, halves));
}

KERNSMITH_INLINE void StoreShorts(int16_t* target, VecI32 low, VecI32 high) {
  StoreBytes(target, _mm_packs_epi32(low, high));
}

KERNSMITH_INLINE VecI32 LoadPairs(const int8_t* right) {
  const __m128i bytes = _mm_loadu_si64(right);
#if defined(__SSE4_1__)
  return _mm_cvtepi8_epi16(bytes);
#else
  return _mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8);
#endif
}

KERNSMITH_INLINE VecI32 AddPairProducts(VecI32 sums, VecI32 codes, VecI32 weights) {
  return Add(sums, _mm_madd_epi16(codes, weights));
}

#if defined(__SSE4_1__)
struct ShortSums {
  __m128i lanes;
};

KERNSMITH_INLINE ShortSums AddSmallProducts(ShortSums sums, VecI32 codes, VecI32 weights) {
  return {_mm_add_epi16(sums.lanes, _mm_maddubs_epi16(weights, codes))};
}

KERNSMITH_INLINE VecI32 Widen(ShortSums sums) {
  return _mm_madd_epi16(sums.lanes, _mm_set1_epi16(1));
}
#endif

}  // namespace kernsmith::simd
