// Products of 8-bit codes and their 32-bit sums, one at a time. See docs/families/dwconv.md.
#pragma once

#include "src/simd/inline.h"
#include "src/simd/scalar/int.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 MulAdd32(VecI32 a, VecI32 b, VecI32 c) { return Add(Mul(a, b), c); }

#if defined(__wasm__)
// With f32.min and f32.max, where Clamp compares and selects.
KERNSMITH_INLINE VecF32 ClampByMinMax(VecF32 v, VecF32 low, VecF32 high) {
  return __builtin_wasm_min_f32(__builtin_wasm_max_f32(v, low), high);
}
#endif

}  // namespace kernsmith::simd
