// Integers in a WebAssembly SIMD register. See docs/simd.md.
#pragma once

#include <wasm_simd128.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/wasm/float.h"

namespace kernsmith::simd {

using VecI32 = v128_t;
using MaskI32 = v128_t;
using VecBytes = v128_t;
constexpr size_t kByteLanes = 4 * kLanes;

KERNSMITH_INLINE VecBytes LoadBytes(const void* source) { return wasm_v128_load(source); }
KERNSMITH_INLINE void StoreBytes(void* target, VecBytes v) { wasm_v128_store(target, v); }

KERNSMITH_INLINE VecBytes LoadBytesPartial(const void* source, size_t count) {
  if (count < 8) return wasm_u64x2_make(LoadUpTo8Bytes(source, count), 0);
  return wasm_u64x2_make(LoadUnaligned<uint64_t>(source),
                         LoadUpTo8Bytes(static_cast<const uint8_t*>(source) + 8, count - 8));
}

KERNSMITH_INLINE void StoreBytesPartial(void* target, VecBytes v, size_t count) {
  auto* bytes = static_cast<uint8_t*>(target);
  uint64_t half = wasm_u64x2_extract_lane(v, 0);
  if (count >= 8) {
    StoreUnaligned(bytes, half);
    half = wasm_u64x2_extract_lane(v, 1);
    bytes += 8;
    count -= 8;
  }
  StoreUpTo8Bytes(bytes, half, count);
}

KERNSMITH_INLINE VecI32 Load(const int32_t* source) { return LoadBytes(source); }
KERNSMITH_INLINE void Store(int32_t* target, VecI32 v) { StoreBytes(target, v); }
KERNSMITH_INLINE VecI32 LoadPartial(const int32_t* source, size_t count) {
  return LoadBytesPartial(source, count * sizeof(int32_t));
}
KERNSMITH_INLINE void StorePartial(int32_t* target, VecI32 v, size_t count) {
  StoreBytesPartial(target, v, count * sizeof(int32_t));
}

KERNSMITH_INLINE VecI32 Splat(int32_t value) { return wasm_i32x4_splat(value); }
KERNSMITH_INLINE VecI32 Add(VecI32 a, VecI32 b) { return wasm_i32x4_add(a, b); }
KERNSMITH_INLINE VecI32 Sub(VecI32 a, VecI32 b) { return wasm_i32x4_sub(a, b); }
KERNSMITH_INLINE VecI32 Mul(VecI32 a, VecI32 b) { return wasm_i32x4_mul(a, b); }
KERNSMITH_INLINE VecI32 Min(VecI32 a, VecI32 b) { return wasm_i32x4_min(a, b); }
KERNSMITH_INLINE VecI32 Max(VecI32 a, VecI32 b) { return wasm_i32x4_max(a, b); }
KERNSMITH_INLINE VecI32 And(VecI32 a, VecI32 b) { return wasm_v128_and(a, b); }
KERNSMITH_INLINE VecI32 Or(VecI32 a, VecI32 b) { return wasm_v128_or(a, b); }
KERNSMITH_INLINE VecI32 Xor(VecI32 a, VecI32 b) { return wasm_v128_xor(a, b); }
KERNSMITH_INLINE VecI32 Clamp(VecI32 v, VecI32 low, VecI32 high) { return Min(Max(v, low), high); }
KERNSMITH_INLINE VecI32 ShiftLeft(VecI32 v, int bits) {
  return wasm_i32x4_shl(v, static_cast<uint32_t>(bits));
}
KERNSMITH_INLINE VecI32 ShiftRight(VecI32 v, int bits) {
  return wasm_i32x4_shr(v, static_cast<uint32_t>(bits));
}
KERNSMITH_INLINE VecI32 ShiftRightLogical(VecI32 v, int bits) {
  return wasm_u32x4_shr(v, static_cast<uint32_t>(bits));
}

KERNSMITH_INLINE MaskI32 Less(VecI32 a, VecI32 b) { return wasm_i32x4_lt(a, b); }
KERNSMITH_INLINE MaskI32 Equal(VecI32 a, VecI32 b) { return wasm_i32x4_eq(a, b); }
KERNSMITH_INLINE VecI32 Select(MaskI32 mask, VecI32 yes, VecI32 no) {
  return wasm_v128_bitselect(yes, no, mask);
}

KERNSMITH_INLINE int32_t ReduceAdd(VecI32 v) {
  v = Add(v, wasm_i32x4_shuffle(v, v, 2, 3, 0, 1));
  return wasm_i32x4_extract_lane(Add(v, wasm_i32x4_shuffle(v, v, 1, 0, 3, 2)), 0);
}

KERNSMITH_INLINE VecF32 ToFloat(VecI32 v) { return FloatFromBits(wasm_f32x4_convert_i32x4(v)); }
KERNSMITH_INLINE VecI32 TruncateToInt(VecF32 v) { return wasm_i32x4_trunc_sat_f32x4(BitsOf(v)); }
KERNSMITH_INLINE VecI32 RoundToInt(VecF32 v) {
  return wasm_i32x4_trunc_sat_f32x4(wasm_f32x4_nearest(BitsOf(v)));
}

KERNSMITH_INLINE VecBytes SplatBytes(int value) {
  return wasm_u8x16_splat(static_cast<uint8_t>(value));
}
KERNSMITH_INLINE VecBytes XorBytes(VecBytes a, VecBytes b) { return Xor(a, b); }

template <typename T>
KERNSMITH_INLINE VecBytes MinBytes(VecBytes a, VecBytes b) {
  return kIsSigned<T> ? wasm_i8x16_min(a, b) : wasm_u8x16_min(a, b);
}

template <typename T>
KERNSMITH_INLINE VecBytes MaxBytes(VecBytes a, VecBytes b) {
  return kIsSigned<T> ? wasm_i8x16_max(a, b) : wasm_u8x16_max(a, b);
}

template <typename T>
KERNSMITH_INLINE VecBytes Narrow(VecI32 v0, VecI32 v1, VecI32 v2, VecI32 v3) {
  const v128_t low = wasm_i16x8_narrow_i32x4(v0, v1);
  const v128_t high = wasm_i16x8_narrow_i32x4(v2, v3);
  return kIsSigned<T> ? wasm_i8x16_narrow_i16x8(low, high) : wasm_u8x16_narrow_i16x8(low, high);
}

template <typename T>
KERNSMITH_INLINE VecI32 WidenWord(uint32_t word) {
  const v128_t bytes = wasm_u32x4_splat(word);
  return wasm_i32x4_extend_low_i16x8(kIsSigned<T> ? wasm_i16x8_extend_low_i8x16(bytes)
                                                  : wasm_u16x8_extend_low_u8x16(bytes));
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWiden(const T* source) {
  return WidenWord<T>(LoadUnaligned<uint32_t>(source));
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWidenPartial(const T* source, size_t count) {
  return WidenWord<T>(static_cast<uint32_t>(LoadUpTo8Bytes(source, count)));
}

template <typename T>
KERNSMITH_INLINE uint32_t NarrowToWord(VecI32 v) {
  return wasm_u32x4_extract_lane(Narrow<T>(v, v, v, v), 0);
}

template <typename T>
KERNSMITH_INLINE void StoreNarrow(T* target, VecI32 v) {
  StoreUnaligned(target, NarrowToWord<T>(v));
}

template <typename T>
KERNSMITH_INLINE void StoreNarrowPartial(T* target, VecI32 v, size_t count) {
  StoreUpTo8Bytes(target, NarrowToWord<T>(v), count);
}

}  // namespace kernsmith::simd
