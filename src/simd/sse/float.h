// Four floats in an x86 register. Needs only SSE. See docs/simd.md.
#pragma once

#include <immintrin.h>

#include <cstddef>

#include "src/simd/inline.h"
#include "src/simd/sse/partial.h"

namespace kernsmith::simd {

using VecF32 = __m128;
using MaskF32 = __m128;
constexpr size_t kLanes = 4;

KERNSMITH_INLINE VecF32 Load(const float* source) { return _mm_loadu_ps(source); }
KERNSMITH_INLINE void Store(float* target, VecF32 v) { _mm_storeu_ps(target, v); }

KERNSMITH_INLINE VecF32 LoadPartial(const float* source, size_t count) {
  return LoadUpTo4Floats(source, count);
}
KERNSMITH_INLINE void StorePartial(float* target, VecF32 v, size_t count) {
  StoreUpTo4Floats(target, v, count);
}

KERNSMITH_INLINE VecF32 Splat(float value) { return _mm_set1_ps(value); }
KERNSMITH_INLINE VecF32 Add(VecF32 a, VecF32 b) { return _mm_add_ps(a, b); }
KERNSMITH_INLINE VecF32 Sub(VecF32 a, VecF32 b) { return _mm_sub_ps(a, b); }
KERNSMITH_INLINE VecF32 Mul(VecF32 a, VecF32 b) { return _mm_mul_ps(a, b); }
KERNSMITH_INLINE VecF32 Div(VecF32 a, VecF32 b) { return _mm_div_ps(a, b); }
KERNSMITH_INLINE VecF32 Min(VecF32 a, VecF32 b) { return _mm_min_ps(a, b); }
KERNSMITH_INLINE VecF32 Max(VecF32 a, VecF32 b) { return _mm_max_ps(a, b); }

// minps and maxps return their second operand when either is NaN.
KERNSMITH_INLINE VecF32 Clamp(VecF32 v, VecF32 low, VecF32 high) { return Min(high, Max(low, v)); }

KERNSMITH_INLINE VecF32 Abs(VecF32 v) { return _mm_andnot_ps(Splat(-0.0f), v); }
KERNSMITH_INLINE VecF32 CopySign(VecF32 magnitude, VecF32 sign) {
  return _mm_or_ps(Abs(magnitude), _mm_and_ps(Splat(-0.0f), sign));
}

KERNSMITH_INLINE VecF32 MulAdd(VecF32 a, VecF32 b, VecF32 c) {
#if defined(__FMA__)
  return _mm_fmadd_ps(a, b, c);
#else
  return Add(Mul(a, b), c);
#endif
}

KERNSMITH_INLINE MaskF32 Less(VecF32 a, VecF32 b) { return _mm_cmplt_ps(a, b); }
KERNSMITH_INLINE MaskF32 LessEqual(VecF32 a, VecF32 b) { return _mm_cmple_ps(a, b); }
KERNSMITH_INLINE MaskF32 Equal(VecF32 a, VecF32 b) { return _mm_cmpeq_ps(a, b); }

KERNSMITH_INLINE VecF32 Select(MaskF32 mask, VecF32 yes, VecF32 no) {
#if defined(__SSE4_1__)
  return _mm_blendv_ps(no, yes, mask);
#else
  return _mm_or_ps(_mm_and_ps(mask, yes), _mm_andnot_ps(mask, no));
#endif
}

KERNSMITH_INLINE float ReduceAdd(VecF32 v) {
  v = Add(v, _mm_movehl_ps(v, v));
  return _mm_cvtss_f32(Add(v, _mm_shuffle_ps(v, v, 1)));
}

KERNSMITH_INLINE float ReduceMax(VecF32 v) {
  v = Max(v, _mm_movehl_ps(v, v));
  return _mm_cvtss_f32(Max(v, _mm_shuffle_ps(v, v, 1)));
}

}  // namespace kernsmith::simd
