// Products of 8-bit codes and their 32-bit sums, in NEON registers. See docs/families/dwconv.md.
#pragma once

#include <arm_neon.h>

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/neon/int.h"

namespace kernsmith::simd {

using VecI16 = int16x8_t;

KERNSMITH_INLINE VecI16 LoadAligned(const int16_t* source) { return vld1q_s16(source); }
KERNSMITH_INLINE VecI16 LoadWiden16(const int8_t* source) { return vmovl_s8(vld1_s8(source)); }

KERNSMITH_INLINE void AddWidened(VecI16 v, VecI32& low, VecI32& high) {
  low = vaddw_s16(low, vget_low_s16(v));
  high = vaddw_s16(high, vget_high_s16(v));
}

KERNSMITH_INLINE void MulAddWidened(VecI16 a, VecI16 b, VecI32& low, VecI32& high) {
  low = vmlal_s16(low, vget_low_s16(a), vget_low_s16(b));
  high = vmlal_s16(high, vget_high_s16(a), vget_high_s16(b));
}

}  // namespace kernsmith::simd
