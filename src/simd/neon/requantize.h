// Requantization of 4 channels with NEON. src/simd/scalar/requantize.h describes the functions.
#pragma once

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "src/kernels/requantize/params.h"
#include "src/simd/inline.h"

namespace kernsmith::simd::inline v128 {

template <Requantization kMode>
static constexpr size_t kScaleBytes = 4 * PackedScaleBytes(kMode);

// NEON's shifts round and saturate by themselves.
template <Requantization kMode>
struct Scales {
  int32x4_t multiplier;
  int32x4_t right_shift;  // Negated.
  int32x4_t left_shift;
};

template <>
struct Scales<Requantization::kFp32> {
  float32x4_t scale;
};

template <Requantization kMode>
KERNSMITH_INLINE Scales<kMode> LoadScales(const void* packed) {
  const auto plane = [packed](size_t index) {
    return vreinterpretq_s32_u8(vld1q_u8(static_cast<const uint8_t*>(packed) + 16 * index));
  };
  if constexpr (kMode == Requantization::kFp32) {
    return {vreinterpretq_f32_s32(plane(0))};
  } else {
    // vqdmulh doubles, which rndnu does not want. Its multipliers end in zeros, so halve them.
    const int32x4_t multiplier = plane(kMultiplierPlane);
    return {
        .multiplier = kMode == Requantization::kRndnu ? vshrq_n_s32(multiplier, 1) : multiplier,
        .right_shift = vnegq_s32(plane(kRightShiftPlane)),
        .left_shift = plane(kLeftShiftPlane),
    };
  }
}

template <bool kGuard = true>
KERNSMITH_INLINE int32x4_t Requantize(int32x4_t sums, const Scales<Requantization::kFp32>& scales) {
  const float32x4_t scaled = vmulq_f32(vcvtq_f32_s32(sums), scales.scale);
#if __ARM_ARCH >= 8
  return vcvtnq_s32_f32(scaled);
#else
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
  const float32x4_t magic = vdupq_n_f32(0x1.8p23F);
  return vqsubq_s32(vreinterpretq_s32_f32(vaddq_f32(scaled, magic)), vreinterpretq_s32_f32(magic));
#endif
}

template <bool kGuard = true>
KERNSMITH_INLINE int32x4_t Requantize(int32x4_t sums,
                                      const Scales<Requantization::kRndnu>& scales) {
  if constexpr (kGuard) sums = vqshlq_s32(sums, scales.left_shift);
  return vrshlq_s32(vqdmulhq_s32(sums, scales.multiplier), scales.right_shift);
}

template <bool kGuard = true>
KERNSMITH_INLINE int32x4_t Requantize(int32x4_t sums,
                                      const Scales<Requantization::kTflite>& scales) {
  if constexpr (kGuard) sums = vqshlq_s32(sums, scales.left_shift);
  const int32x4_t high = vqrdmulhq_s32(sums, scales.multiplier);
  // vrshl rounds ties up: take 1 from the negative lanes that are shifted at all.
  return vrshlq_s32(vsraq_n_s32(high, vandq_s32(high, scales.right_shift), 31), scales.right_shift);
}

template <Requantization kMode>
KERNSMITH_INLINE int32x4_t RequantizeRectified(int32x4_t sums, const Scales<kMode>& scales) {
  if constexpr (kMode == Requantization::kTflite) {
    return vrshlq_s32(vqrdmulhq_s32(sums, scales.multiplier), scales.right_shift);
  } else {
    return Requantize<false>(sums, scales);
  }
}

// The codes of four vectors.
using Codes = uint8x16_t;

struct OutputRange {
  int16x8_t zero_above_min;
  uint8x16_t max_above_min;
  uint8x16_t min;
};

KERNSMITH_INLINE OutputRange LoadOutputRange(const OutputParams& params) {
  return {vreinterpretq_s16_s32(vdupq_n_s32(params.zero_above_min_x2)),
          vreinterpretq_u8_s32(vdupq_n_s32(params.max_above_min_x4)),
          vreinterpretq_u8_s32(vdupq_n_s32(params.min_x4))};
}

KERNSMITH_INLINE uint8x8_t CodesAboveMin(int32x4_t a, int32x4_t b, const OutputRange& range) {
  return vqmovun_s16(vqaddq_s16(vcombine_s16(vqmovn_s32(a), vqmovn_s32(b)), range.zero_above_min));
}

KERNSMITH_INLINE uint8x16_t Narrow(int32x4_t a, int32x4_t b, int32x4_t c, int32x4_t d,
                                   const OutputRange& range) {
  const uint8x16_t codes = vcombine_u8(CodesAboveMin(a, b, range), CodesAboveMin(c, d, range));
  return vaddq_u8(vminq_u8(codes, range.max_above_min), range.min);
}

KERNSMITH_INLINE uint8x8_t Narrow(int32x4_t a, int32x4_t b, const OutputRange& range) {
  const uint8x8_t codes = vmin_u8(CodesAboveMin(a, b, range), vget_low_u8(range.max_above_min));
  return vadd_u8(codes, vget_low_u8(range.min));
}

KERNSMITH_INLINE uint8x8_t Narrow(int32x4_t a, const OutputRange& range) {
  return Narrow(a, a, range);
}

KERNSMITH_INLINE uint8x16_t NarrowInLanes(int32x4_t a, int32x4_t b, int32x4_t c, int32x4_t d,
                                          const OutputRange& range) {
  return Narrow(a, b, c, d, range);
}

KERNSMITH_INLINE void StoreNarrowed(void* output, int32x4_t a, const OutputRange& range) {
  const uint32_t codes = vget_lane_u32(vreinterpret_u32_u8(Narrow(a, range)), 0);
  __builtin_memcpy(output, &codes, sizeof(codes));
}

KERNSMITH_INLINE void StoreNarrowed(void* output, int32x4_t a, int32x4_t b,
                                    const OutputRange& range) {
  vst1_u8(static_cast<uint8_t*>(output), Narrow(a, b, range));
}

KERNSMITH_INLINE void StoreNarrowed(void* output, int32x4_t a, int32x4_t b, int32x4_t c,
                                    int32x4_t d, const OutputRange& range) {
  vst1q_u8(static_cast<uint8_t*>(output), Narrow(a, b, c, d, range));
}

}  // namespace kernsmith::simd::inline v128
