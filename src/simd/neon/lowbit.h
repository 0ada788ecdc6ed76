// Quantized rows times low-bit weights, with NEON. See src/simd/scalar/lowbit.h.
#pragma once

#include "src/simd/neon/int.h"
#include "src/simd/pin.h"
#include "src/simd/soft_half.h"
// After the types that it uses.
#include "src/simd/common/lowbit.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 LoadHalfScales(const int8_t* source) {
#if defined(__aarch64__)
  return vcvt_f32_f16(vreinterpret_f16_s8(vld1_s8(source)));
#else
  return HalfToFloat<VecF32>(vmovl_u16(vreinterpret_u16_s8(vld1_s8(source))));
#endif
}

KERNSMITH_INLINE void StoreShorts(int16_t* target, VecI32 low, VecI32 high) {
  vst1q_s16(target, vcombine_s16(vmovn_s32(low), vmovn_s32(high)));
}

// Without a dot product a column takes several lanes: `low` has two columns, and `high` the others.
struct ShortSums {
  int16x8_t low, high;
};

struct SplitSums {
  int32x4_t low, high;
};

KERNSMITH_INLINE ShortSums InOrder(ShortSums sums) {
  return {InOrder(sums.low), InOrder(sums.high)};
}
KERNSMITH_INLINE SplitSums InOrder(SplitSums sums) {
  return {InOrder(sums.low), InOrder(sums.high)};
}

KERNSMITH_INLINE ShortSums AddSmallProducts(ShortSums sums, VecI32 codes, VecI32 weights) {
  const int8x16_t a = vreinterpretq_s8_s32(codes), b = vreinterpretq_s8_s32(weights);
  return {vmlal_s8(sums.low, vget_low_s8(a), vget_low_s8(b)),
          vmlal_s8(sums.high, vget_high_s8(a), vget_high_s8(b))};
}

// Four int8 by four int8.
KERNSMITH_INLINE SplitSums AddSignedProducts(SplitSums sums, VecI32 codes, VecI32 weights) {
  const int8x16_t a = vreinterpretq_s8_s32(codes), b = vreinterpretq_s8_s32(weights);
  return {vpadalq_s16(sums.low, vmull_s8(vget_low_s8(a), vget_low_s8(b))),
          vpadalq_s16(sums.high, vmull_s8(vget_high_s8(a), vget_high_s8(b)))};
}

KERNSMITH_INLINE VecI32 Widen(SplitSums sums) {
#if defined(__aarch64__)
  return vpaddq_s32(sums.low, sums.high);
#else
  return vcombine_s32(vpadd_s32(vget_low_s32(sums.low), vget_high_s32(sums.low)),
                      vpadd_s32(vget_low_s32(sums.high), vget_high_s32(sums.high)));
#endif
}

KERNSMITH_INLINE VecI32 Widen(ShortSums sums) {
  return Widen(SplitSums{vpaddlq_s16(sums.low), vpaddlq_s16(sums.high)});
}

#if defined(__ARM_FEATURE_DOTPROD)
// Four int8 by four int8, with group kGroup of a row's sixteen codes.
template <int kGroup>
KERNSMITH_INLINE VecI32 AddLaneProducts(VecI32 sums, int8x16_t codes, VecI32 weights) {
  const int8x8_t half = kGroup < 2 ? vget_low_s8(codes) : vget_high_s8(codes);
  return vdotq_lane_s32(sums, vreinterpretq_s8_s32(weights), half, kGroup % 2);
}
#endif

}  // namespace kernsmith::simd
