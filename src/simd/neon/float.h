// Four floats in a NEON register, on Armv7 and AArch64. Armv7 flushes subnormals to zero.
// See docs/simd.md.
#pragma once

#include <arm_neon.h>

#include <cstddef>

#include "src/simd/inline.h"

namespace kernsmith::simd {

using VecF32 = float32x4_t;
using MaskF32 = uint32x4_t;
constexpr size_t kLanes = 4;

KERNSMITH_INLINE VecF32 Load(const float* source) { return vld1q_f32(source); }
KERNSMITH_INLINE void Store(float* target, VecF32 v) { vst1q_f32(target, v); }

KERNSMITH_INLINE VecF32 LoadPartial(const float* source, size_t count) {
  if (count == 4) return Load(source);
  const float32x2_t zero = vdup_n_f32(0.0f);
  const float32x2_t odd = (count & 1) != 0 ? vld1_lane_f32(source + count - 1, zero, 0) : zero;
  return count >= 2 ? vcombine_f32(vld1_f32(source), odd) : vcombine_f32(odd, zero);
}

KERNSMITH_INLINE void StorePartial(float* target, VecF32 v, size_t count) {
  if (count == 4) {
    Store(target, v);
    return;
  }
  float32x2_t half = vget_low_f32(v);
  if ((count & 2) != 0) {
    vst1_f32(target, half);
    half = vget_high_f32(v);
    target += 2;
  }
  if ((count & 1) != 0) vst1_lane_f32(target, half, 0);
}

KERNSMITH_INLINE VecF32 Splat(float value) { return vdupq_n_f32(value); }
KERNSMITH_INLINE VecF32 Add(VecF32 a, VecF32 b) { return vaddq_f32(a, b); }
KERNSMITH_INLINE VecF32 Sub(VecF32 a, VecF32 b) { return vsubq_f32(a, b); }
KERNSMITH_INLINE VecF32 Mul(VecF32 a, VecF32 b) { return vmulq_f32(a, b); }
KERNSMITH_INLINE VecF32 Min(VecF32 a, VecF32 b) { return vminq_f32(a, b); }
KERNSMITH_INLINE VecF32 Max(VecF32 a, VecF32 b) { return vmaxq_f32(a, b); }

KERNSMITH_INLINE VecF32 Div(VecF32 a, VecF32 b) {
#if defined(__aarch64__)
  return vdivq_f32(a, b);
#else
  // Armv7 NEON only estimates reciprocals; the scalar unit rounds correctly.
  return VecF32{a[0] / b[0], a[1] / b[1], a[2] / b[2], a[3] / b[3]};
#endif
}

KERNSMITH_INLINE VecF32 Clamp(VecF32 v, VecF32 low, VecF32 high) { return Min(high, Max(low, v)); }

KERNSMITH_INLINE VecF32 Abs(VecF32 v) { return vabsq_f32(v); }
KERNSMITH_INLINE VecF32 CopySign(VecF32 magnitude, VecF32 sign) {
  return vbslq_f32(vdupq_n_u32(0x80000000), sign, magnitude);
}

KERNSMITH_INLINE VecF32 MulAdd(VecF32 a, VecF32 b, VecF32 c) {
#if defined(__ARM_FEATURE_FMA)
  return vfmaq_f32(c, a, b);
#else
  return vmlaq_f32(c, a, b);
#endif
}

KERNSMITH_INLINE MaskF32 Less(VecF32 a, VecF32 b) { return vcltq_f32(a, b); }
KERNSMITH_INLINE MaskF32 LessEqual(VecF32 a, VecF32 b) { return vcleq_f32(a, b); }
KERNSMITH_INLINE MaskF32 Equal(VecF32 a, VecF32 b) { return vceqq_f32(a, b); }
KERNSMITH_INLINE VecF32 Select(MaskF32 mask, VecF32 yes, VecF32 no) {
  return vbslq_f32(mask, yes, no);
}

KERNSMITH_INLINE float ReduceAdd(VecF32 v) {
  const float32x2_t half = vadd_f32(vget_low_f32(v), vget_high_f32(v));
  return vget_lane_f32(vpadd_f32(half, half), 0);
}

KERNSMITH_INLINE float ReduceMax(VecF32 v) {
  const float32x2_t half = vmax_f32(vget_low_f32(v), vget_high_f32(v));
  return vget_lane_f32(vpmax_f32(half, half), 0);
}

}  // namespace kernsmith::simd
