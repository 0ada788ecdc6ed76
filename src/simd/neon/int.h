// Integers in a NEON register, on Armv7 and AArch64. See docs/simd.md.
#pragma once

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/neon/float.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

using VecI32 = int32x4_t;
using MaskI32 = uint32x4_t;
using VecBytes = uint8x16_t;
constexpr size_t kByteLanes = 4 * kLanes;

KERNSMITH_INLINE VecBytes LoadBytes(const void* source) {
  return vld1q_u8(static_cast<const uint8_t*>(source));
}
KERNSMITH_INLINE void StoreBytes(void* target, VecBytes v) {
  vst1q_u8(static_cast<uint8_t*>(target), v);
}

KERNSMITH_INLINE VecBytes LoadBytesPartial(const void* source, size_t count) {
  const auto* bytes = static_cast<const uint8_t*>(source);
  if (count < 8) return vcombine_u8(vcreate_u8(LoadUpTo8Bytes(bytes, count)), vdup_n_u8(0));
  return vcombine_u8(vld1_u8(bytes), vcreate_u8(LoadUpTo8Bytes(bytes + 8, count - 8)));
}

KERNSMITH_INLINE void StoreBytesPartial(void* target, VecBytes v, size_t count) {
  auto* bytes = static_cast<uint8_t*>(target);
  uint8x8_t half = vget_low_u8(v);
  if (count >= 8) {
    vst1_u8(bytes, half);
    half = vget_high_u8(v);
    bytes += 8;
    count -= 8;
  }
  StoreUpTo8Bytes(bytes, vget_lane_u64(vreinterpret_u64_u8(half), 0), count);
}

KERNSMITH_INLINE VecI32 Load(const int32_t* source) { return vld1q_s32(source); }
KERNSMITH_INLINE void Store(int32_t* target, VecI32 v) { vst1q_s32(target, v); }
KERNSMITH_INLINE VecI32 LoadPartial(const int32_t* source, size_t count) {
  return vreinterpretq_s32_u8(LoadBytesPartial(source, count * sizeof(int32_t)));
}
KERNSMITH_INLINE void StorePartial(int32_t* target, VecI32 v, size_t count) {
  StoreBytesPartial(target, vreinterpretq_u8_s32(v), count * sizeof(int32_t));
}

KERNSMITH_INLINE VecI32 Splat(int32_t value) { return vdupq_n_s32(value); }
KERNSMITH_INLINE VecI32 Add(VecI32 a, VecI32 b) { return vaddq_s32(a, b); }
KERNSMITH_INLINE VecI32 Sub(VecI32 a, VecI32 b) { return vsubq_s32(a, b); }
KERNSMITH_INLINE VecI32 Mul(VecI32 a, VecI32 b) { return vmulq_s32(a, b); }
KERNSMITH_INLINE VecI32 Min(VecI32 a, VecI32 b) { return vminq_s32(a, b); }
KERNSMITH_INLINE VecI32 Max(VecI32 a, VecI32 b) { return vmaxq_s32(a, b); }
KERNSMITH_INLINE VecI32 And(VecI32 a, VecI32 b) { return vandq_s32(a, b); }
KERNSMITH_INLINE VecI32 Or(VecI32 a, VecI32 b) { return vorrq_s32(a, b); }
KERNSMITH_INLINE VecI32 Xor(VecI32 a, VecI32 b) { return veorq_s32(a, b); }
KERNSMITH_INLINE VecI32 Clamp(VecI32 v, VecI32 low, VecI32 high) { return Min(Max(v, low), high); }
KERNSMITH_INLINE VecI32 ShiftLeft(VecI32 v, int bits) { return vshlq_s32(v, Splat(bits)); }
KERNSMITH_INLINE VecI32 ShiftRight(VecI32 v, int bits) { return vshlq_s32(v, Splat(-bits)); }
KERNSMITH_INLINE VecI32 ShiftRightLogical(VecI32 v, int bits) {
  return vreinterpretq_s32_u32(vshlq_u32(vreinterpretq_u32_s32(v), Splat(-bits)));
}

KERNSMITH_INLINE MaskI32 Less(VecI32 a, VecI32 b) { return vcltq_s32(a, b); }
KERNSMITH_INLINE MaskI32 Equal(VecI32 a, VecI32 b) { return vceqq_s32(a, b); }
KERNSMITH_INLINE VecI32 Select(MaskI32 mask, VecI32 yes, VecI32 no) {
  return vbslq_s32(mask, yes, no);
}

KERNSMITH_INLINE int32_t ReduceAdd(VecI32 v) {
  const int32x2_t half = vadd_s32(vget_low_s32(v), vget_high_s32(v));
  return vget_lane_s32(vpadd_s32(half, half), 0);
}

KERNSMITH_INLINE VecF32 ToFloat(VecI32 v) { return vcvtq_f32_s32(v); }
KERNSMITH_INLINE VecI32 TruncateToInt(VecF32 v) { return vcvtq_s32_f32(v); }
KERNSMITH_INLINE VecI32 BitsOf(VecF32 v) { return vreinterpretq_s32_f32(v); }
KERNSMITH_INLINE VecF32 FloatFromBits(VecI32 bits) { return vreinterpretq_f32_s32(bits); }

KERNSMITH_INLINE VecI32 RoundToInt(VecF32 v) {
#if __ARM_ARCH >= 8
  return vcvtnq_s32_f32(v);
#else
  // Adding 2^23 pushes the fraction out of the mantissa. Larger values have no fraction.
  const VecF32 limit = Splat(0x1p23f);
  const VecF32 magic = CopySign(limit, v);
  return TruncateToInt(Select(vcaltq_f32(v, limit), Sub(Add(v, magic), magic), v));
#endif
}

KERNSMITH_INLINE VecBytes SplatBytes(int value) { return vdupq_n_u8(static_cast<uint8_t>(value)); }
KERNSMITH_INLINE VecBytes XorBytes(VecBytes a, VecBytes b) { return veorq_u8(a, b); }

template <typename T>
KERNSMITH_INLINE VecBytes MinBytes(VecBytes a, VecBytes b) {
  return kIsSigned<T>
             ? vreinterpretq_u8_s8(vminq_s8(vreinterpretq_s8_u8(a), vreinterpretq_s8_u8(b)))
             : vminq_u8(a, b);
}

template <typename T>
KERNSMITH_INLINE VecBytes MaxBytes(VecBytes a, VecBytes b) {
  return kIsSigned<T>
             ? vreinterpretq_u8_s8(vmaxq_s8(vreinterpretq_s8_u8(a), vreinterpretq_s8_u8(b)))
             : vmaxq_u8(a, b);
}

template <typename T>
KERNSMITH_INLINE uint8x8_t NarrowToHalf(VecI32 v0, VecI32 v1) {
  const int16x8_t words = vcombine_s16(vqmovn_s32(v0), vqmovn_s32(v1));
  return kIsSigned<T> ? vreinterpret_u8_s8(vqmovn_s16(words)) : vqmovun_s16(words);
}

template <typename T>
KERNSMITH_INLINE VecBytes Narrow(VecI32 v0, VecI32 v1, VecI32 v2, VecI32 v3) {
  return vcombine_u8(NarrowToHalf<T>(v0, v1), NarrowToHalf<T>(v2, v3));
}

template <typename T>
KERNSMITH_INLINE VecI32 WidenWord(uint32_t word) {
  const uint8x8_t bytes = vreinterpret_u8_u32(vdup_n_u32(word));
  const int16x8_t words =
      kIsSigned<T> ? vmovl_s8(vreinterpret_s8_u8(bytes)) : vreinterpretq_s16_u16(vmovl_u8(bytes));
  return vmovl_s16(vget_low_s16(words));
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
  return vget_lane_u32(vreinterpret_u32_u8(NarrowToHalf<T>(v, v)), 0);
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
