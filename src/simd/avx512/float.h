// Sixteen floats in an x86 register. Needs AVX-512 F and DQ. See docs/simd.md.
#pragma once

#include <immintrin.h>

#include <cstddef>

#include "src/simd/inline.h"

namespace kernsmith::simd {

using VecF32 = __m512;
using MaskF32 = __mmask16;
constexpr size_t kLanes = 16;

KERNSMITH_INLINE VecF32 Load(const float* source) { return _mm512_loadu_ps(source); }
KERNSMITH_INLINE void Store(float* target, VecF32 v) { _mm512_storeu_ps(target, v); }

// Selects the first `count` <= 16 lanes.
KERNSMITH_INLINE __mmask16 FirstLanes(size_t count) {
  return static_cast<__mmask16>((1u << count) - 1);
}

KERNSMITH_INLINE VecF32 LoadPartial(const float* source, size_t count) {
  return _mm512_maskz_loadu_ps(FirstLanes(count), source);
}
KERNSMITH_INLINE void StorePartial(float* target, VecF32 v, size_t count) {
  _mm512_mask_storeu_ps(target, FirstLanes(count), v);
}

KERNSMITH_INLINE VecF32 Splat(float value) { return _mm512_set1_ps(value); }
KERNSMITH_INLINE VecF32 Add(VecF32 a, VecF32 b) { return _mm512_add_ps(a, b); }
KERNSMITH_INLINE VecF32 Sub(VecF32 a, VecF32 b) { return _mm512_sub_ps(a, b); }
KERNSMITH_INLINE VecF32 Mul(VecF32 a, VecF32 b) { return _mm512_mul_ps(a, b); }
KERNSMITH_INLINE VecF32 Div(VecF32 a, VecF32 b) { return _mm512_div_ps(a, b); }
KERNSMITH_INLINE VecF32 Min(VecF32 a, VecF32 b) { return _mm512_min_ps(a, b); }
KERNSMITH_INLINE VecF32 Max(VecF32 a, VecF32 b) { return _mm512_max_ps(a, b); }

// minps and maxps return their second operand when either is NaN.
KERNSMITH_INLINE VecF32 Clamp(VecF32 v, VecF32 low, VecF32 high) { return Min(high, Max(low, v)); }

KERNSMITH_INLINE VecF32 Abs(VecF32 v) { return _mm512_andnot_ps(Splat(-0.0f), v); }
KERNSMITH_INLINE VecF32 CopySign(VecF32 magnitude, VecF32 sign) {
  return _mm512_or_ps(Abs(magnitude), _mm512_and_ps(Splat(-0.0f), sign));
}

KERNSMITH_INLINE VecF32 MulAdd(VecF32 a, VecF32 b, VecF32 c) { return _mm512_fmadd_ps(a, b, c); }

KERNSMITH_INLINE MaskF32 Less(VecF32 a, VecF32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
KERNSMITH_INLINE MaskF32 LessEqual(VecF32 a, VecF32 b) {
  return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}
KERNSMITH_INLINE MaskF32 Equal(VecF32 a, VecF32 b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }

KERNSMITH_INLINE VecF32 Select(MaskF32 mask, VecF32 yes, VecF32 no) {
  return _mm512_mask_blend_ps(mask, no, yes);
}

KERNSMITH_INLINE float ReduceAdd(VecF32 v) { return _mm512_reduce_add_ps(v); }
KERNSMITH_INLINE float ReduceMax(VecF32 v) { return _mm512_reduce_max_ps(v); }

}  // namespace kernsmith::simd
