// Four floats in a RISC-V vector register. See docs/simd.md.
//
// This base is in the compiler's portable vectors. clang sets the vector length to four for them,
// which every CPU with the V extension has room for, so one binary serves every width.
#pragma once

#include <riscv_vector.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

constexpr size_t kLanes = 4;

template <typename T, size_t kCount = kLanes>
using Lanes [[gnu::vector_size(kCount * sizeof(T))]] = T;

using VecF32 = Lanes<float>;
using MaskF32 = Lanes<int32_t>;

// Converts each lane, as a cast would.
template <typename T, typename Vec>
KERNSMITH_INLINE auto Convert(Vec v) {
  return __builtin_convertvector(v, Lanes<T, __builtin_vectorelements(Vec)>);
}

// A vector access needs the alignment of its elements. The compiler would otherwise move bytes.
template <typename Vec, typename T>
KERNSMITH_INLINE Vec LoadElements(const T* source) {
  return LoadUnaligned<Vec>(__builtin_assume_aligned(source, alignof(T)));
}

// These go through the stack, since clang cannot turn a scalable vector into a portable one.
KERNSMITH_INLINE void MoveFirstBytes(void* target, const void* source, size_t count) {
  __riscv_vse8_v_u8m1(static_cast<uint8_t*>(target),
                      __riscv_vle8_v_u8m1(static_cast<const uint8_t*>(source), count), count);
}

template <typename Vec>
KERNSMITH_INLINE Vec LoadFirstBytes(const void* source, size_t count) {
  Vec v = {};
  MoveFirstBytes(&v, source, count);
  return v;
}

template <typename Vec>
KERNSMITH_INLINE void StoreFirstBytes(void* target, Vec v, size_t count) {
  MoveFirstBytes(target, &v, count);
}

KERNSMITH_INLINE VecF32 Load(const float* source) { return LoadElements<VecF32>(source); }
KERNSMITH_INLINE void Store(float* target, VecF32 v) {
  StoreUnaligned(__builtin_assume_aligned(target, alignof(float)), v);
}
KERNSMITH_INLINE VecF32 LoadPartial(const float* source, size_t count) {
  return LoadFirstBytes<VecF32>(source, count * sizeof(float));
}
KERNSMITH_INLINE void StorePartial(float* target, VecF32 v, size_t count) {
  StoreFirstBytes(target, v, count * sizeof(float));
}

KERNSMITH_INLINE VecF32 Splat(float value) { return VecF32{value, value, value, value}; }
KERNSMITH_INLINE VecF32 Add(VecF32 a, VecF32 b) { return a + b; }
KERNSMITH_INLINE VecF32 Sub(VecF32 a, VecF32 b) { return a - b; }
KERNSMITH_INLINE VecF32 Mul(VecF32 a, VecF32 b) { return a * b; }
KERNSMITH_INLINE VecF32 Div(VecF32 a, VecF32 b) { return a / b; }
KERNSMITH_INLINE VecF32 MulAdd(VecF32 a, VecF32 b, VecF32 c) {
  return __builtin_elementwise_fma(a, b, c);
}

// vfmin and vfmax would drop a NaN. These return their second operand when either is one.
KERNSMITH_INLINE VecF32 Min(VecF32 a, VecF32 b) { return a < b ? a : b; }
KERNSMITH_INLINE VecF32 Max(VecF32 a, VecF32 b) { return a > b ? a : b; }
KERNSMITH_INLINE VecF32 Clamp(VecF32 v, VecF32 low, VecF32 high) { return Min(high, Max(low, v)); }

KERNSMITH_INLINE VecF32 Abs(VecF32 v) { return __builtin_elementwise_abs(v); }
KERNSMITH_INLINE VecF32 CopySign(VecF32 magnitude, VecF32 sign) {
  return __builtin_elementwise_copysign(magnitude, sign);
}

KERNSMITH_INLINE MaskF32 Less(VecF32 a, VecF32 b) { return a < b; }
KERNSMITH_INLINE MaskF32 LessEqual(VecF32 a, VecF32 b) { return a <= b; }
KERNSMITH_INLINE MaskF32 Equal(VecF32 a, VecF32 b) { return a == b; }
KERNSMITH_INLINE VecF32 Select(MaskF32 mask, VecF32 yes, VecF32 no) { return mask ? yes : no; }

KERNSMITH_INLINE float ReduceAdd(VecF32 v) { return (v[0] + v[2]) + (v[1] + v[3]); }
KERNSMITH_INLINE float ReduceMax(VecF32 v) {
  v = Max(v, __builtin_shufflevector(v, v, 2, 3, 0, 1));
  return Max(v, __builtin_shufflevector(v, v, 1, 0, 3, 2))[0];
}

}  // namespace kernsmith::simd
