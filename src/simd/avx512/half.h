// Sixteen IEEE halves. src/simd/scalar/half.h describes the functions.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/avx512/float.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

using VecF16 = VecF32;
constexpr size_t kHalfLanes = kLanes;

KERNSMITH_INLINE VecF16 SplatHalf(float value) { return Splat(value); }

KERNSMITH_INLINE VecF16 WidenHalves(__m256i halves) { return _mm512_cvtph_ps(halves); }
KERNSMITH_INLINE __m256i NarrowHalves(VecF16 v) {
  return _mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

KERNSMITH_INLINE VecF16 LoadHalves(const uint16_t* source) {
  return WidenHalves(LoadUnaligned<__m256i>(source));
}
KERNSMITH_INLINE void StoreHalves(uint16_t* target, VecF16 v) {
  StoreUnaligned(target, NarrowHalves(v));
}
KERNSMITH_INLINE VecF16 LoadHalvesPartial(const uint16_t* source, size_t count) {
  return WidenHalves(_mm256_maskz_loadu_epi16(FirstLanes(count), source));
}
KERNSMITH_INLINE void StoreHalvesPartial(uint16_t* target, VecF16 v, size_t count) {
  _mm256_mask_storeu_epi16(target, FirstLanes(count), NarrowHalves(v));
}
KERNSMITH_INLINE VecF16 RoundToHalf(VecF16 v) { return WidenHalves(NarrowHalves(v)); }

}  // namespace kernsmith::simd
