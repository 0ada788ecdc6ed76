// Arithmetic on 16 8-bit codes. src/simd/scalar/codes.h describes the functions.
#pragma once

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/neon/int.h"

namespace kernsmith::simd {

struct Quad {
  VecI32 part[4];
};

template <typename T>
KERNSMITH_INLINE int16x8_t CenteredWords(uint8x8_t codes, int32_t zero) {
  const uint8x8_t zeros = vdup_n_u8(static_cast<uint8_t>(zero));
  return kIsSigned<T> ? vsubl_s8(vreinterpret_s8_u8(codes), vreinterpret_s8_u8(zeros))
                      : vreinterpretq_s16_u16(vsubl_u8(codes, zeros));
}

template <typename T>
KERNSMITH_INLINE Quad Centered(VecBytes codes, int32_t zero) {
  const int16x8_t first = CenteredWords<T>(vget_low_u8(codes), zero);
  const int16x8_t second = CenteredWords<T>(vget_high_u8(codes), zero);
  return {vmovl_s16(vget_low_s16(first)), vmovl_s16(vget_high_s16(first)),
          vmovl_s16(vget_low_s16(second)), vmovl_s16(vget_high_s16(second))};
}

template <typename T>
KERNSMITH_INLINE Quad CenteredProducts(VecBytes a, int32_t a_zero, VecBytes b, int32_t b_zero) {
  const int16x8_t a0 = CenteredWords<T>(vget_low_u8(a), a_zero);
  const int16x8_t a1 = CenteredWords<T>(vget_high_u8(a), a_zero);
  const int16x8_t b0 = CenteredWords<T>(vget_low_u8(b), b_zero);
  const int16x8_t b1 = CenteredWords<T>(vget_high_u8(b), b_zero);
  return {vmull_s16(vget_low_s16(a0), vget_low_s16(b0)),
          vmull_s16(vget_high_s16(a0), vget_high_s16(b0)),
          vmull_s16(vget_low_s16(a1), vget_low_s16(b1)),
          vmull_s16(vget_high_s16(a1), vget_high_s16(b1))};
}

template <typename T>
KERNSMITH_INLINE VecBytes NarrowCentered(const Quad& values, int32_t zero) {
  const auto half = [zero](VecI32 low, VecI32 high) {
    const int16x8_t words = vqaddq_s16(vcombine_s16(vqmovn_s32(low), vqmovn_s32(high)),
                                       vdupq_n_s16(static_cast<int16_t>(zero)));
    return kIsSigned<T> ? vreinterpret_u8_s8(vqmovn_s16(words)) : vqmovun_s16(words);
  };
  return vcombine_u8(half(values.part[0], values.part[1]), half(values.part[2], values.part[3]));
}

using Weights = int16x4_t;

KERNSMITH_INLINE Weights SplatWeights(int16_t a, int16_t b) { return Weights{a, b, a, b}; }

template <int kShift>
KERNSMITH_INLINE Quad ShiftedSums(VecBytes a, VecBytes b, Weights weights, Quad addends) {
  const auto add_half = [&](size_t part, uint8x8_t a_half, uint8x8_t b_half) {
    const int16x8_t x = vshlq_n_s16(vmovl_s8(vreinterpret_s8_u8(a_half)), kShift);
    const int16x8_t y = vshlq_n_s16(vmovl_s8(vreinterpret_s8_u8(b_half)), kShift);
    VecI32& low = addends.part[part];
    VecI32& high = addends.part[part + 1];
    low = vmlal_lane_s16(low, vget_low_s16(x), weights, 0);
    high = vmlal_lane_s16(high, vget_high_s16(x), weights, 0);
    low = vmlal_lane_s16(low, vget_low_s16(y), weights, 1);
    high = vmlal_lane_s16(high, vget_high_s16(y), weights, 1);
  };
  add_half(0, vget_low_u8(a), vget_low_u8(b));
  add_half(2, vget_high_u8(a), vget_high_u8(b));
  return addends;
}

KERNSMITH_INLINE Quad WeightedSums(VecBytes a, VecBytes b, Weights weights, const Quad& addends) {
  return ShiftedSums<8>(a, b, weights, addends);
}

KERNSMITH_INLINE Quad FineSums(VecBytes a, VecBytes b, Weights weights, const Quad& addends) {
  return ShiftedSums<0>(a, b, weights, addends);
}

KERNSMITH_INLINE VecBytes NarrowSums(const Quad& sums, int shift) {
  const auto half = [shift](VecI32 low, VecI32 high) {
    const int16x8_t words =
        vuzpq_s16(vreinterpretq_s16_s32(low), vreinterpretq_s16_s32(high)).val[1];
    return vqmovn_s16(vshlq_s16(words, vdupq_n_s16(static_cast<int16_t>(16 - shift))));
  };
  return vreinterpretq_u8_s8(
      vcombine_s8(half(sums.part[0], sums.part[1]), half(sums.part[2], sums.part[3])));
}

KERNSMITH_INLINE bool AnyLacks(const Quad& v, VecI32 bits) {
  const VecI32 least = Min(Min(And(v.part[0], bits), And(v.part[1], bits)),
                           Min(And(v.part[2], bits), And(v.part[3], bits)));
  const int32x2_t half = vpmin_s32(vget_low_s32(least), vget_high_s32(least));
  return vget_lane_s32(vpmin_s32(half, half), 0) == 0;
}

}  // namespace kernsmith::simd
