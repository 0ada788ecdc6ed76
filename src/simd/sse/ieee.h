// IEEE minimum, maximum and rounding. src/simd/scalar/ieee.h describes the functions.
#pragma once

#include <immintrin.h>

#include "src/simd/inline.h"
#include "src/simd/sse/float.h"

namespace kernsmith::simd {

// For NaN and for two zeros, minps returns its second operand, so the two orders give both.
// Merging their bits leaves a NaN, or the zero with the right sign.
KERNSMITH_INLINE VecF32 Minimum(VecF32 a, VecF32 b) { return _mm_or_ps(Min(a, b), Min(b, a)); }

KERNSMITH_INLINE VecF32 Maximum(VecF32 a, VecF32 b) {
  const VecF32 larger = _mm_and_ps(Max(a, b), Max(b, a));
  return _mm_or_ps(larger, _mm_cmpunord_ps(a, b));
}

#if defined(__SSE4_1__)
KERNSMITH_INLINE VecF32 RoundNearestEven(VecF32 v) {
  return _mm_round_ps(v, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}
KERNSMITH_INLINE VecF32 RoundDown(VecF32 v) {
  return _mm_round_ps(v, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}
KERNSMITH_INLINE VecF32 RoundUp(VecF32 v) {
  return _mm_round_ps(v, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC);
}
KERNSMITH_INLINE VecF32 RoundTowardZero(VecF32 v) {
  return _mm_round_ps(v, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}
#endif

}  // namespace kernsmith::simd
