// One int32, or four bytes, behind the names of the vector wrappers. See docs/simd.md.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/scalar/float.h"

namespace kernsmith::simd {

using VecI32 = int32_t;
using MaskI32 = bool;
constexpr size_t kByteLanes = 4 * kLanes;
struct VecBytes {
  uint8_t lane[kByteLanes];
};

KERNSMITH_INLINE VecBytes LoadBytes(const void* source) { return LoadUnaligned<VecBytes>(source); }
KERNSMITH_INLINE void StoreBytes(void* target, VecBytes v) { StoreUnaligned(target, v); }
KERNSMITH_INLINE VecBytes LoadBytesPartial(const void* source, size_t count) {
  return __builtin_bit_cast(VecBytes, static_cast<uint32_t>(LoadUpTo8Bytes(source, count)));
}
KERNSMITH_INLINE void StoreBytesPartial(void* target, VecBytes v, size_t count) {
  StoreUpTo8Bytes(target, __builtin_bit_cast(uint32_t, v), count);
}

KERNSMITH_INLINE VecI32 Load(const int32_t* source) { return *source; }
KERNSMITH_INLINE void Store(int32_t* target, VecI32 v) { *target = v; }
KERNSMITH_INLINE VecI32 LoadPartial(const int32_t* source, size_t count) {
  return count == 0 ? 0 : *source;
}
KERNSMITH_INLINE void StorePartial(int32_t* target, VecI32 v, size_t count) {
  if (count != 0) *target = v;
}

KERNSMITH_INLINE VecI32 Splat(int32_t value) { return value; }

// Unsigned arithmetic wraps, as vector lanes do.
KERNSMITH_INLINE VecI32 Add(VecI32 a, VecI32 b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) + static_cast<uint32_t>(b));
}
KERNSMITH_INLINE VecI32 Sub(VecI32 a, VecI32 b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) - static_cast<uint32_t>(b));
}
KERNSMITH_INLINE VecI32 Mul(VecI32 a, VecI32 b) {
  return static_cast<int32_t>(static_cast<uint32_t>(a) * static_cast<uint32_t>(b));
}

KERNSMITH_INLINE VecI32 Min(VecI32 a, VecI32 b) { return a < b ? a : b; }
KERNSMITH_INLINE VecI32 Max(VecI32 a, VecI32 b) { return a > b ? a : b; }
KERNSMITH_INLINE VecI32 Clamp(VecI32 v, VecI32 low, VecI32 high) { return Min(Max(v, low), high); }
KERNSMITH_INLINE VecI32 And(VecI32 a, VecI32 b) { return a & b; }
KERNSMITH_INLINE VecI32 Or(VecI32 a, VecI32 b) { return a | b; }
KERNSMITH_INLINE VecI32 Xor(VecI32 a, VecI32 b) { return a ^ b; }
KERNSMITH_INLINE VecI32 ShiftLeft(VecI32 v, int bits) {
  return static_cast<int32_t>(static_cast<uint32_t>(v) << bits);
}
KERNSMITH_INLINE VecI32 ShiftRight(VecI32 v, int bits) { return v >> bits; }
KERNSMITH_INLINE VecI32 ShiftRightLogical(VecI32 v, int bits) {
  return static_cast<int32_t>(static_cast<uint32_t>(v) >> bits);
}

KERNSMITH_INLINE MaskI32 Less(VecI32 a, VecI32 b) { return a < b; }
KERNSMITH_INLINE MaskI32 Equal(VecI32 a, VecI32 b) { return a == b; }
KERNSMITH_INLINE VecI32 Select(MaskI32 mask, VecI32 yes, VecI32 no) { return mask ? yes : no; }
KERNSMITH_INLINE int32_t ReduceAdd(VecI32 v) { return v; }

KERNSMITH_INLINE VecF32 ToFloat(VecI32 v) { return static_cast<float>(v); }
KERNSMITH_INLINE VecI32 TruncateToInt(VecF32 v) { return static_cast<int32_t>(v); }
KERNSMITH_INLINE VecI32 BitsOf(VecF32 v) { return __builtin_bit_cast(int32_t, v); }
KERNSMITH_INLINE VecF32 FloatFromBits(VecI32 bits) { return __builtin_bit_cast(float, bits); }

// Adding 2^23 pushes the fraction out of the mantissa, without a call into the C library.
KERNSMITH_INLINE VecI32 RoundToInt(VecF32 v) {
  const float magic = CopySign(0x1p23f, v);
  return TruncateToInt(Abs(v) < 0x1p23f ? (v + magic) - magic : v);
}

KERNSMITH_INLINE VecBytes SplatBytes(int value) {
  const auto byte = static_cast<uint8_t>(value);
  return {{byte, byte, byte, byte}};
}

KERNSMITH_INLINE VecBytes XorBytes(VecBytes a, VecBytes b) {
  KERNSMITH_UNROLL
  for (size_t i = 0; i < kByteLanes; ++i) {
    a.lane[i] ^= b.lane[i];
  }
  return a;
}

template <typename T>
KERNSMITH_INLINE VecBytes MinBytes(VecBytes a, VecBytes b) {
  KERNSMITH_UNROLL
  for (size_t i = 0; i < kByteLanes; ++i) {
    a.lane[i] = static_cast<T>(a.lane[i]) < static_cast<T>(b.lane[i]) ? a.lane[i] : b.lane[i];
  }
  return a;
}

template <typename T>
KERNSMITH_INLINE VecBytes MaxBytes(VecBytes a, VecBytes b) {
  KERNSMITH_UNROLL
  for (size_t i = 0; i < kByteLanes; ++i) {
    a.lane[i] = static_cast<T>(a.lane[i]) > static_cast<T>(b.lane[i]) ? a.lane[i] : b.lane[i];
  }
  return a;
}

template <typename T>
KERNSMITH_INLINE uint8_t NarrowToByte(VecI32 v) {
  return static_cast<uint8_t>(kIsSigned<T> ? Clamp(v, -128, 127) : Clamp(v, 0, 255));
}

template <typename T>
KERNSMITH_INLINE VecBytes Narrow(VecI32 v0, VecI32 v1, VecI32 v2, VecI32 v3) {
  return {{NarrowToByte<T>(v0), NarrowToByte<T>(v1), NarrowToByte<T>(v2), NarrowToByte<T>(v3)}};
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWiden(const T* source) {
  return *source;
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWidenPartial(const T* source, size_t count) {
  return count == 0 ? 0 : *source;
}

template <typename T>
KERNSMITH_INLINE void StoreNarrow(T* target, VecI32 v) {
  *target = static_cast<T>(NarrowToByte<T>(v));
}

template <typename T>
KERNSMITH_INLINE void StoreNarrowPartial(T* target, VecI32 v, size_t count) {
  if (count != 0) StoreNarrow(target, v);
}

}  // namespace kernsmith::simd
