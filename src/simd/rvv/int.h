// Integers in a RISC-V vector register. See docs/simd.md.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/rvv/float.h"

namespace kernsmith::simd {

using VecI32 = Lanes<int32_t>;
using MaskI32 = VecI32;
using VecBytes = VecI32;
constexpr size_t kByteLanes = 4 * kLanes;

// The same bits, as elements of another type.
template <typename T, typename Vec>
KERNSMITH_INLINE auto As(Vec v) {
  return __builtin_bit_cast(Lanes<T, sizeof(Vec) / sizeof(T)>, v);
}

KERNSMITH_INLINE VecBytes LoadBytes(const void* source) { return LoadUnaligned<VecBytes>(source); }
KERNSMITH_INLINE void StoreBytes(void* target, VecBytes v) { StoreUnaligned(target, v); }
KERNSMITH_INLINE VecBytes LoadBytesPartial(const void* source, size_t count) {
  return LoadFirstBytes<VecBytes>(source, count);
}
KERNSMITH_INLINE void StoreBytesPartial(void* target, VecBytes v, size_t count) {
  StoreFirstBytes(target, v, count);
}

KERNSMITH_INLINE VecI32 Load(const int32_t* source) { return LoadElements<VecI32>(source); }
KERNSMITH_INLINE void Store(int32_t* target, VecI32 v) { StoreBytes(target, v); }
KERNSMITH_INLINE VecI32 LoadPartial(const int32_t* source, size_t count) {
  return LoadBytesPartial(source, count * sizeof(int32_t));
}
KERNSMITH_INLINE void StorePartial(int32_t* target, VecI32 v, size_t count) {
  StoreBytesPartial(target, v, count * sizeof(int32_t));
}

KERNSMITH_INLINE VecI32 Splat(int32_t value) { return VecI32{value, value, value, value}; }

// Unsigned lanes wrap.
KERNSMITH_INLINE VecI32 Add(VecI32 a, VecI32 b) {
  return As<int32_t>(As<uint32_t>(a) + As<uint32_t>(b));
}
KERNSMITH_INLINE VecI32 Sub(VecI32 a, VecI32 b) {
  return As<int32_t>(As<uint32_t>(a) - As<uint32_t>(b));
}
KERNSMITH_INLINE VecI32 Mul(VecI32 a, VecI32 b) {
  return As<int32_t>(As<uint32_t>(a) * As<uint32_t>(b));
}
KERNSMITH_INLINE VecI32 Min(VecI32 a, VecI32 b) { return __builtin_elementwise_min(a, b); }
KERNSMITH_INLINE VecI32 Max(VecI32 a, VecI32 b) { return __builtin_elementwise_max(a, b); }
KERNSMITH_INLINE VecI32 Clamp(VecI32 v, VecI32 low, VecI32 high) { return Min(Max(v, low), high); }
KERNSMITH_INLINE VecI32 And(VecI32 a, VecI32 b) { return a & b; }
KERNSMITH_INLINE VecI32 Or(VecI32 a, VecI32 b) { return a | b; }
KERNSMITH_INLINE VecI32 Xor(VecI32 a, VecI32 b) { return a ^ b; }
KERNSMITH_INLINE VecI32 ShiftLeft(VecI32 v, int bits) {
  return As<int32_t>(As<uint32_t>(v) << bits);
}
KERNSMITH_INLINE VecI32 ShiftRight(VecI32 v, int bits) { return v >> bits; }
KERNSMITH_INLINE VecI32 ShiftRightLogical(VecI32 v, int bits) {
  return As<int32_t>(As<uint32_t>(v) >> bits);
}

KERNSMITH_INLINE MaskI32 Less(VecI32 a, VecI32 b) { return a < b; }
KERNSMITH_INLINE MaskI32 Equal(VecI32 a, VecI32 b) { return a == b; }
KERNSMITH_INLINE VecI32 Select(MaskI32 mask, VecI32 yes, VecI32 no) { return mask ? yes : no; }
KERNSMITH_INLINE int32_t ReduceAdd(VecI32 v) { return __builtin_reduce_add(v); }

KERNSMITH_INLINE VecF32 ToFloat(VecI32 v) { return Convert<float>(v); }
KERNSMITH_INLINE VecI32 RoundToInt(VecF32 v) {
  return Convert<int32_t>(__builtin_elementwise_rint(v));
}
// vfcvt.rtz would do this, but qemu 7.2 aborts on it, and no kernel ships untested.
KERNSMITH_INLINE VecI32 TruncateToInt(VecF32 v) {
  const VecI32 nearest = RoundToInt(v);
  const VecI32 away = Less(Abs(v), Abs(ToFloat(nearest)));  // -1 where it is true.
  return nearest < 0 ? nearest - away : nearest + away;
}
KERNSMITH_INLINE VecI32 BitsOf(VecF32 v) { return As<int32_t>(v); }
KERNSMITH_INLINE VecF32 FloatFromBits(VecI32 bits) { return As<float>(bits); }

KERNSMITH_INLINE VecBytes SplatBytes(int value) {
  return As<int32_t>(Lanes<uint8_t, kByteLanes>{} + static_cast<uint8_t>(value));
}
KERNSMITH_INLINE VecBytes XorBytes(VecBytes a, VecBytes b) { return a ^ b; }

template <typename T>
KERNSMITH_INLINE VecBytes MinBytes(VecBytes a, VecBytes b) {
  return As<int32_t>(__builtin_elementwise_min(As<T>(a), As<T>(b)));
}

template <typename T>
KERNSMITH_INLINE VecBytes MaxBytes(VecBytes a, VecBytes b) {
  return As<int32_t>(__builtin_elementwise_max(As<T>(a), As<T>(b)));
}

// Four bytes of each of four vectors, in order.
template <typename Bytes>
KERNSMITH_INLINE VecBytes JoinBytes(Bytes a, Bytes b, Bytes c, Bytes d) {
  const auto ab = __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7);
  const auto cd = __builtin_shufflevector(c, d, 0, 1, 2, 3, 4, 5, 6, 7);
  return As<int32_t>(
      __builtin_shufflevector(ab, cd, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

// The reverse: the bytes from 4 * `quarter` on.
template <typename T>
KERNSMITH_INLINE Lanes<T> QuarterOf(VecBytes bytes, size_t quarter) {
  const auto all = As<T>(bytes);
  return Lanes<T>{all[4 * quarter], all[4 * quarter + 1], all[4 * quarter + 2],
                  all[4 * quarter + 3]};
}

template <typename T>
KERNSMITH_INLINE Lanes<T> Saturate(VecI32 v) {
  constexpr int32_t kLowest = kIsSigned<T> ? -128 : 0;
  return Convert<T>(Clamp(v, Splat(kLowest), Splat(kLowest + 255)));
}

template <typename T>
KERNSMITH_INLINE VecBytes Narrow(VecI32 v0, VecI32 v1, VecI32 v2, VecI32 v3) {
  return JoinBytes(Saturate<T>(v0), Saturate<T>(v1), Saturate<T>(v2), Saturate<T>(v3));
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWiden(const T* source) {
  return Convert<int32_t>(LoadUnaligned<Lanes<T>>(source));
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWidenPartial(const T* source, size_t count) {
  return Convert<int32_t>(QuarterOf<T>(LoadBytesPartial(source, count), 0));
}

template <typename T>
KERNSMITH_INLINE void StoreNarrow(T* target, VecI32 v) {
  StoreUnaligned(target, Saturate<T>(v));
}

template <typename T>
KERNSMITH_INLINE void StoreNarrowPartial(T* target, VecI32 v, size_t count) {
  StoreBytesPartial(target, Narrow<T>(v, v, v, v), count);
}

// (a * b + kAddend) >> kShift, in 64 bits.
template <int kShift, int64_t kAddend = 0>
KERNSMITH_INLINE VecI32 ShiftedProduct(VecI32 a, VecI32 b) {
  return Convert<int32_t>((Convert<int64_t>(a) * Convert<int64_t>(b) + kAddend) >> kShift);
}

}  // namespace kernsmith::simd
