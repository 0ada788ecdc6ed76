// Four floats in a WebAssembly SIMD register. See docs/simd.md.
#pragma once

#include <wasm_simd128.h>

#include <cstddef>

#include "src/simd/inline.h"

namespace kernsmith::simd {

// v128_t is a vector of integers. A type of its own lets floats overload the same names.
using VecF32 = float __attribute__((vector_size(16)));
using MaskF32 = v128_t;
constexpr size_t kLanes = 4;

KERNSMITH_INLINE v128_t BitsOf(VecF32 v) { return __builtin_bit_cast(v128_t, v); }
KERNSMITH_INLINE VecF32 FloatFromBits(v128_t bits) { return __builtin_bit_cast(VecF32, bits); }

KERNSMITH_INLINE VecF32 Load(const float* source) { return FloatFromBits(wasm_v128_load(source)); }
KERNSMITH_INLINE void Store(float* target, VecF32 v) { wasm_v128_store(target, BitsOf(v)); }

KERNSMITH_INLINE VecF32 LoadPartial(const float* source, size_t count) {
  if (count == 4) return Load(source);
  if (count < 2) return count == 0 ? VecF32{} : FloatFromBits(wasm_v128_load32_zero(source));
  const v128_t pair = wasm_v128_load64_zero(source);
  return FloatFromBits(count == 2 ? pair : wasm_v128_load32_lane(source + 2, pair, 2));
}

KERNSMITH_INLINE void StorePartial(float* target, VecF32 v, size_t count) {
  if (count == 4) {
    Store(target, v);
  } else if (count >= 2) {
    wasm_v128_store64_lane(target, BitsOf(v), 0);
    if (count == 3) target[2] = v[2];
  } else if (count == 1) {
    target[0] = v[0];
  }
}

KERNSMITH_INLINE VecF32 Splat(float value) { return VecF32{value, value, value, value}; }
KERNSMITH_INLINE VecF32 Add(VecF32 a, VecF32 b) { return a + b; }
KERNSMITH_INLINE VecF32 Sub(VecF32 a, VecF32 b) { return a - b; }
KERNSMITH_INLINE VecF32 Mul(VecF32 a, VecF32 b) { return a * b; }
KERNSMITH_INLINE VecF32 Div(VecF32 a, VecF32 b) { return a / b; }

// pmin and pmax are one instruction on x86 hosts. They return their first operand when either is
// NaN.
KERNSMITH_INLINE VecF32 Min(VecF32 a, VecF32 b) {
  return FloatFromBits(wasm_f32x4_pmin(BitsOf(a), BitsOf(b)));
}
KERNSMITH_INLINE VecF32 Max(VecF32 a, VecF32 b) {
  return FloatFromBits(wasm_f32x4_pmax(BitsOf(a), BitsOf(b)));
}
KERNSMITH_INLINE VecF32 Clamp(VecF32 v, VecF32 low, VecF32 high) { return Min(Max(v, low), high); }

KERNSMITH_INLINE VecF32 Abs(VecF32 v) { return FloatFromBits(wasm_f32x4_abs(BitsOf(v))); }
KERNSMITH_INLINE VecF32 MulAdd(VecF32 a, VecF32 b, VecF32 c) { return Add(Mul(a, b), c); }

KERNSMITH_INLINE MaskF32 Less(VecF32 a, VecF32 b) { return wasm_f32x4_lt(BitsOf(a), BitsOf(b)); }
KERNSMITH_INLINE MaskF32 LessEqual(VecF32 a, VecF32 b) {
  return wasm_f32x4_le(BitsOf(a), BitsOf(b));
}
KERNSMITH_INLINE MaskF32 Equal(VecF32 a, VecF32 b) { return wasm_f32x4_eq(BitsOf(a), BitsOf(b)); }
KERNSMITH_INLINE VecF32 Select(MaskF32 mask, VecF32 yes, VecF32 no) {
  return FloatFromBits(wasm_v128_bitselect(BitsOf(yes), BitsOf(no), mask));
}
KERNSMITH_INLINE VecF32 CopySign(VecF32 magnitude, VecF32 sign) {
  return Select(BitsOf(Splat(-0.0f)), sign, magnitude);
}

KERNSMITH_INLINE float ReduceAdd(VecF32 v) {
  v = Add(v, __builtin_shufflevector(v, v, 2, 3, 0, 1));
  return Add(v, __builtin_shufflevector(v, v, 1, 0, 3, 2))[0];
}

KERNSMITH_INLINE float ReduceMax(VecF32 v) {
  v = Max(v, __builtin_shufflevector(v, v, 2, 3, 0, 1));
  return Max(v, __builtin_shufflevector(v, v, 1, 0, 3, 2))[0];
}

}  // namespace kernsmith::simd
