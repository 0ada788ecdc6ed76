// Eight IEEE halves. Needs f16 arithmetic. src/simd/scalar/half.h describes the functions.
#pragma once

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/neon/int.h"

namespace kernsmith::simd {

using VecF16 = float16x8_t;
constexpr size_t kHalfLanes = 8;

KERNSMITH_INLINE VecF16 NarrowHalves(VecF32 low, VecF32 high) {
  return vcombine_f16(vcvt_f16_f32(low), vcvt_f16_f32(high));
}
KERNSMITH_INLINE VecF16 SplatHalf(float value) { return NarrowHalves(Splat(value), Splat(value)); }

KERNSMITH_INLINE VecF16 LoadHalves(const uint16_t* source) {
  return vreinterpretq_f16_u16(vld1q_u16(source));
}
KERNSMITH_INLINE void StoreHalves(uint16_t* target, VecF16 v) {
  vst1q_u16(target, vreinterpretq_u16_f16(v));
}
KERNSMITH_INLINE VecF16 LoadHalvesPartial(const uint16_t* source, size_t count) {
  return vreinterpretq_f16_u8(LoadBytesPartial(source, 2 * count));
}
KERNSMITH_INLINE void StoreHalvesPartial(uint16_t* target, VecF16 v, size_t count) {
  StoreBytesPartial(target, vreinterpretq_u8_f16(v), 2 * count);
}
KERNSMITH_INLINE VecF16 RoundToHalf(VecF16 v) { return v; }

KERNSMITH_INLINE VecF16 Add(VecF16 a, VecF16 b) { return vaddq_f16(a, b); }
KERNSMITH_INLINE VecF16 Sub(VecF16 a, VecF16 b) { return vsubq_f16(a, b); }
KERNSMITH_INLINE VecF16 Mul(VecF16 a, VecF16 b) { return vmulq_f16(a, b); }
KERNSMITH_INLINE VecF16 Minimum(VecF16 a, VecF16 b) { return vminq_f16(a, b); }
KERNSMITH_INLINE VecF16 Maximum(VecF16 a, VecF16 b) { return vmaxq_f16(a, b); }
KERNSMITH_INLINE VecF16 Clamp(VecF16 v, VecF16 low, VecF16 high) {
  return Minimum(high, Maximum(low, v));
}

KERNSMITH_INLINE VecF16 Div(VecF16 a, VecF16 b) {
#if defined(__aarch64__)
  return vdivq_f16(a, b);
#else
  return NarrowHalves(Div(vcvt_f32_f16(vget_low_f16(a)), vcvt_f32_f16(vget_low_f16(b))),
                      Div(vcvt_f32_f16(vget_high_f16(a)), vcvt_f32_f16(vget_high_f16(b))));
#endif
}

}  // namespace kernsmith::simd
