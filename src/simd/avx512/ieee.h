// IEEE minimum, maximum and rounding. src/simd/scalar/ieee.h describes the functions.
#pragma once

#include <immintrin.h>

#include "src/simd/avx512/float.h"
#include "src/simd/inline.h"

namespace kernsmith::simd {

// vrangeps orders zeros but passes over a quiet NaN, so unordered lanes keep a NaN instead.
template <int kSelect>
KERNSMITH_INLINE VecF32 RangeOrNan(VecF32 a, VecF32 b) {
  constexpr int kSignOfResult = 4;
  return _mm512_mask_range_ps(Splat(__builtin_nanf("")), _mm512_cmp_ps_mask(a, b, _CMP_ORD_Q), a, b,
                              kSignOfResult | kSelect);
}

KERNSMITH_INLINE VecF32 Minimum(VecF32 a, VecF32 b) { return RangeOrNan<0>(a, b); }
KERNSMITH_INLINE VecF32 Maximum(VecF32 a, VecF32 b) { return RangeOrNan<1>(a, b); }

KERNSMITH_INLINE VecF32 RoundNearestEven(VecF32 v) {
  return _mm512_roundscale_ps(v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}
KERNSMITH_INLINE VecF32 RoundDown(VecF32 v) {
  return _mm512_roundscale_ps(v, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}
KERNSMITH_INLINE VecF32 RoundUp(VecF32 v) {
  return _mm512_roundscale_ps(v, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC);
}
KERNSMITH_INLINE VecF32 RoundTowardZero(VecF32 v) {
  return _mm512_roundscale_ps(v, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

}  // namespace kernsmith::simd
