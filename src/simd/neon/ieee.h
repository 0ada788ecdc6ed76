// IEEE minimum, maximum and rounding. src/simd/scalar/ieee.h describes the functions.
#pragma once

#include <arm_neon.h>

#include "src/simd/inline.h"
#include "src/simd/neon/float.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 Minimum(VecF32 a, VecF32 b) { return vminq_f32(a, b); }
KERNSMITH_INLINE VecF32 Maximum(VecF32 a, VecF32 b) { return vmaxq_f32(a, b); }

#if __ARM_ARCH >= 8
KERNSMITH_INLINE VecF32 RoundNearestEven(VecF32 v) { return vrndnq_f32(v); }
KERNSMITH_INLINE VecF32 RoundDown(VecF32 v) { return vrndmq_f32(v); }
KERNSMITH_INLINE VecF32 RoundUp(VecF32 v) { return vrndpq_f32(v); }
KERNSMITH_INLINE VecF32 RoundTowardZero(VecF32 v) { return vrndq_f32(v); }
#endif

}  // namespace kernsmith::simd
