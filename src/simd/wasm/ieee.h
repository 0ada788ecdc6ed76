// IEEE minimum, maximum and rounding. src/simd/scalar/ieee.h describes the functions.
#pragma once

#include <wasm_simd128.h>

#include "src/simd/inline.h"
#include "src/simd/wasm/float.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 Minimum(VecF32 a, VecF32 b) {
  return FloatFromBits(wasm_f32x4_min(BitsOf(a), BitsOf(b)));
}
KERNSMITH_INLINE VecF32 Maximum(VecF32 a, VecF32 b) {
  return FloatFromBits(wasm_f32x4_max(BitsOf(a), BitsOf(b)));
}

KERNSMITH_INLINE VecF32 RoundNearestEven(VecF32 v) {
  return FloatFromBits(wasm_f32x4_nearest(BitsOf(v)));
}
KERNSMITH_INLINE VecF32 RoundDown(VecF32 v) { return FloatFromBits(wasm_f32x4_floor(BitsOf(v))); }
KERNSMITH_INLINE VecF32 RoundUp(VecF32 v) { return FloatFromBits(wasm_f32x4_ceil(BitsOf(v))); }
KERNSMITH_INLINE VecF32 RoundTowardZero(VecF32 v) {
  return FloatFromBits(wasm_f32x4_trunc(BitsOf(v)));
}

}  // namespace kernsmith::simd
