// One float, behind the names of the vector wrappers. See docs/simd.md.
#pragma once

#include <cstddef>

#include "src/simd/inline.h"

namespace kernsmith::simd {

using VecF32 = float;
using MaskF32 = bool;
constexpr size_t kLanes = 1;

KERNSMITH_INLINE VecF32 Load(const float* source) { return *source; }
KERNSMITH_INLINE void Store(float* target, VecF32 v) { *target = v; }
KERNSMITH_INLINE VecF32 LoadPartial(const float* source, size_t count) {
  return count == 0 ? 0.0f : *source;
}
KERNSMITH_INLINE void StorePartial(float* target, VecF32 v, size_t count) {
  if (count != 0) *target = v;
}

KERNSMITH_INLINE VecF32 Splat(float value) { return value; }
KERNSMITH_INLINE VecF32 Add(VecF32 a, VecF32 b) { return a + b; }
KERNSMITH_INLINE VecF32 Sub(VecF32 a, VecF32 b) { return a - b; }
KERNSMITH_INLINE VecF32 Mul(VecF32 a, VecF32 b) { return a * b; }
KERNSMITH_INLINE VecF32 Div(VecF32 a, VecF32 b) { return a / b; }
KERNSMITH_INLINE VecF32 Min(VecF32 a, VecF32 b) { return a < b ? a : b; }
KERNSMITH_INLINE VecF32 Max(VecF32 a, VecF32 b) { return a > b ? a : b; }

// Min and Max return their second operand when either is NaN.
KERNSMITH_INLINE VecF32 Clamp(VecF32 v, VecF32 low, VecF32 high) { return Min(high, Max(low, v)); }

KERNSMITH_INLINE VecF32 Abs(VecF32 v) { return __builtin_fabsf(v); }
KERNSMITH_INLINE VecF32 CopySign(VecF32 magnitude, VecF32 sign) {
  return __builtin_copysignf(magnitude, sign);
}
KERNSMITH_INLINE VecF32 MulAdd(VecF32 a, VecF32 b, VecF32 c) { return Add(Mul(a, b), c); }

KERNSMITH_INLINE MaskF32 Less(VecF32 a, VecF32 b) { return a < b; }
KERNSMITH_INLINE MaskF32 LessEqual(VecF32 a, VecF32 b) { return a <= b; }
KERNSMITH_INLINE MaskF32 Equal(VecF32 a, VecF32 b) { return a == b; }
KERNSMITH_INLINE VecF32 Select(MaskF32 mask, VecF32 yes, VecF32 no) { return mask ? yes : no; }

KERNSMITH_INLINE float ReduceAdd(VecF32 v) { return v; }
KERNSMITH_INLINE float ReduceMax(VecF32 v) { return v; }

}  // namespace kernsmith::simd
