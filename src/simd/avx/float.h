// Eight floats in an x86 register. Needs only AVX. See docs/simd.md.
#pragma once

#include <immintrin.h>

#include <cstddef>

#include "src/simd/inline.h"
#include "src/simd/sse/partial.h"

namespace kernsmith::simd {

using VecF32 = __m256;
using MaskF32 = __m256;
constexpr size_t kLanes = 8;

KERNSMITH_INLINE VecF32 Load(const float* source) { return _mm256_loadu_ps(source); }
KERNSMITH_INLINE void Store(float* target, VecF32 v) { _mm256_storeu_ps(target, v); }

KERNSMITH_INLINE VecF32 LoadPartial(const float* source, size_t count) {
  if (count < 4) return _mm256_zextps128_ps256(LoadUpTo4Floats(source, count));
  return _mm256_set_m128(LoadUpTo4Floats(source + 4, count - 4), _mm_loadu_ps(source));
}

KERNSMITH_INLINE void StorePartial(float* target, VecF32 v, size_t count) {
  __m128 half = _mm256_castps256_ps128(v);
  if (count >= 4) {
    _mm_storeu_ps(target, half);
    half = _mm256_extractf128_ps(v, 1);
    target += 4;
    count -= 4;
  }
  StoreUpTo4Floats(target, half, count);
}

KERNSMITH_INLINE VecF32 Splat(float value) { return _mm256_set1_ps(value); }
KERNSMITH_INLINE VecF32 Add(VecF32 a, VecF32 b) { return _mm256_add_ps(a, b); }
KERNSMITH_INLINE VecF32 Sub(VecF32 a, VecF32 b) { return _mm256_sub_ps(a, b); }
KERNSMITH_INLINE VecF32 Mul(VecF32 a, VecF32 b) { return _mm256_mul_ps(a, b); }
KERNSMITH_INLINE VecF32 Div(VecF32 a, VecF32 b) { return _mm256_div_ps(a, b); }
KERNSMITH_INLINE VecF32 Min(VecF32 a, VecF32 b) { return _mm256_min_ps(a, b); }
KERNSMITH_INLINE VecF32 Max(VecF32 a, VecF32 b) { return _mm256_max_ps(a, b); }

// minps and maxps return their second operand when either is NaN.
KERNSMITH_INLINE VecF32 Clamp(VecF32 v, VecF32 low, VecF32 high) { return Min(high, Max(low, v)); }

KERNSMITH_INLINE VecF32 Abs(VecF32 v) { return _mm256_andnot_ps(Splat(-0.0f), v); }
KERNSMITH_INLINE VecF32 CopySign(VecF32 magnitude, VecF32 sign) {
  return _mm256_or_ps(Abs(magnitude), _mm256_and_ps(Splat(-0.0f), sign));
}

KERNSMITH_INLINE VecF32 MulAdd(VecF32 a, VecF32 b, VecF32 c) {
#if defined(__FMA__)
  return _mm256_fmadd_ps(a, b, c);
#else
  return Add(Mul(a, b), c);
#endif
}

KERNSMITH_INLINE MaskF32 Less(VecF32 a, VecF32 b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
KERNSMITH_INLINE MaskF32 LessEqual(VecF32 a, VecF32 b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
KERNSMITH_INLINE MaskF32 Equal(VecF32 a, VecF32 b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }

KERNSMITH_INLINE VecF32 Select(MaskF32 mask, VecF32 yes, VecF32 no) {
  return _mm256_blendv_ps(no, yes, mask);
}

KERNSMITH_INLINE float ReduceAdd(VecF32 v) {
  v = Add(v, _mm256_permute2f128_ps(v, v, 1));
  v = Add(v, _mm256_permute_ps(v, _MM_SHUFFLE(1, 0, 3, 2)));
  return _mm256_cvtss_f32(Add(v, _mm256_movehdup_ps(v)));
}

KERNSMITH_INLINE float ReduceMax(VecF32 v) {
  v = Max(v, _mm256_permute2f128_ps(v, v, 1));
  v = Max(v, _mm256_permute_ps(v, _MM_SHUFFLE(1, 0, 3, 2)));
  return _mm256_cvtss_f32(Max(v, _mm256_movehdup_ps(v)));
}

}  // namespace kernsmith::simd
