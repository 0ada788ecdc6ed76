// Requantization of 4 channels with SIMD128. src/simd/scalar/requantize.h describes the functions.
#pragma once

#include <wasm_simd128.h>

#include <cstddef>
#include <cstdint>

#include "src/kernels/requantize/params.h"
#include "src/simd/inline.h"

namespace kernsmith::simd::inline v128 {

template <Requantization kMode>
static constexpr size_t kScaleBytes = 4 * PackedScaleBytes(kMode);

// SIMD128 cannot shift each lane by its own count, so shifts are products with powers of two.
template <Requantization kMode>
struct Scales {
  v128_t multiplier;
  v128_t right_factor;  // 2^(31 - right shift), unsigned, or 0.
  v128_t rounding;
  v128_t left_factor;
  v128_t limit;
};

template <>
struct Scales<Requantization::kFp32> {
  v128_t scale;
};

// For exponents of -1 (which gives 0) to 31.
KERNSMITH_INLINE v128_t PowersOfTwo(v128_t exponents) {
  const v128_t biased = wasm_i32x4_add(exponents, wasm_i32x4_const_splat(127));
  return wasm_u32x4_trunc_sat_f32x4(wasm_i32x4_shl(biased, 23));
}

template <Requantization kMode>
KERNSMITH_INLINE Scales<kMode> LoadScales(const void* packed) {
  const auto* planes = static_cast<const v128_t*>(packed);
  if constexpr (kMode == Requantization::kFp32) {
    return {wasm_v128_load(planes)};
  } else {
    const v128_t right_shift = wasm_v128_load(planes + kRightShiftPlane);
    return {
        .multiplier = wasm_v128_load(planes + kMultiplierPlane),
        .right_factor = PowersOfTwo(wasm_i32x4_sub(wasm_i32x4_const_splat(31), right_shift)),
        .rounding = wasm_v128_load(planes + kRoundingPlane),
        .left_factor = PowersOfTwo(wasm_v128_load(planes + kLeftShiftPlane)),
        .limit = wasm_v128_load(planes + kLimitPlane),
    };
  }
}

// Bits kShift to kShift + 31 of four 64-bit values.
template <int kShift>
KERNSMITH_INLINE v128_t WordsAt(v128_t low, v128_t high) {
  return wasm_i32x4_shuffle(wasm_u64x2_shr(low, kShift), wasm_u64x2_shr(high, kShift), 0, 2, 4, 6);
}

// (a * b + kAddend) >> kShift, all signed.
template <int kShift, int64_t kAddend = 0>
KERNSMITH_INLINE v128_t ShiftedProduct(v128_t a, v128_t b) {
  const v128_t addend = wasm_i64x2_const_splat(kAddend);
  return WordsAt<kShift>(wasm_i64x2_add(wasm_i64x2_extmul_low_i32x4(a, b), addend),
                         wasm_i64x2_add(wasm_i64x2_extmul_high_i32x4(a, b), addend));
}

template <Requantization kMode>
KERNSMITH_INLINE v128_t LimitAndShiftLeft(v128_t sums, const Scales<kMode>& scales) {
  const v128_t limited =
      wasm_i32x4_max(wasm_i32x4_min(sums, scales.limit), wasm_v128_not(scales.limit));
  return wasm_i32x4_mul(limited, scales.left_factor);
}

template <bool kGuard = true>
KERNSMITH_INLINE v128_t Requantize(v128_t sums, const Scales<Requantization::kFp32>& scales) {
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits. The bits of larger sums
  // still rise with them, and those of negative sums are negative.
  const v128_t magic = wasm_f32x4_const_splat(0x1.8p23F);
  const v128_t scaled = wasm_f32x4_mul(wasm_f32x4_convert_i32x4(sums), scales.scale);
  const v128_t bits = wasm_i32x4_max(wasm_f32x4_add(scaled, magic), wasm_i32x4_const_splat(0));
  return wasm_i32x4_sub(bits, magic);
}

template <bool kGuard = true>
KERNSMITH_INLINE v128_t Requantize(v128_t sums, const Scales<Requantization::kRndnu>& scales) {
  if constexpr (kGuard) sums = LimitAndShiftLeft(sums, scales);
  const v128_t high = ShiftedProduct<32>(sums, scales.multiplier);
  return ShiftedProduct<31>(wasm_i32x4_add(high, scales.rounding), scales.right_factor);
}

template <bool kGuard = true>
KERNSMITH_INLINE v128_t Requantize(v128_t sums, const Scales<Requantization::kTflite>& scales) {
  if constexpr (kGuard) sums = LimitAndShiftLeft(sums, scales);
  const v128_t high = ShiftedProduct<31, 1 << 30>(sums, scales.multiplier);
  const v128_t rounded = wasm_i32x4_add(wasm_i32x4_abs(high), scales.rounding);
  const v128_t magnitude = WordsAt<31>(wasm_u64x2_extmul_low_u32x4(rounded, scales.right_factor),
                                       wasm_u64x2_extmul_high_u32x4(rounded, scales.right_factor));
  const v128_t sign = wasm_i32x4_shr(high, 31);
  return wasm_i32x4_sub(wasm_v128_xor(magnitude, sign), sign);
}

template <Requantization kMode>
KERNSMITH_INLINE v128_t RequantizeRectified(v128_t sums, const Scales<kMode>& scales) {
  return Requantize<false>(sums, scales);
}

// The codes of four vectors.
using Codes = v128_t;

struct OutputRange {
  v128_t zero_above_min;
  v128_t max_above_min;
  v128_t min;
};

KERNSMITH_INLINE OutputRange LoadOutputRange(const OutputParams& params) {
  return {wasm_i32x4_splat(params.zero_above_min_x2), wasm_i32x4_splat(params.max_above_min_x4),
          wasm_i32x4_splat(params.min_x4)};
}

KERNSMITH_INLINE v128_t Narrow(v128_t a, v128_t b, v128_t c, v128_t d, const OutputRange& range) {
  const v128_t ab = wasm_i16x8_add_sat(wasm_i16x8_narrow_i32x4(a, b), range.zero_above_min);
  const v128_t cd = wasm_i16x8_add_sat(wasm_i16x8_narrow_i32x4(c, d), range.zero_above_min);
  return wasm_i8x16_add(wasm_u8x16_min(wasm_u8x16_narrow_i16x8(ab, cd), range.max_above_min),
                        range.min);
}

KERNSMITH_INLINE v128_t NarrowInLanes(v128_t a, v128_t b, v128_t c, v128_t d,
                                      const OutputRange& range) {
  return Narrow(a, b, c, d, range);
}

KERNSMITH_INLINE v128_t Narrow(v128_t a, v128_t b, const OutputRange& range) {
  return Narrow(a, b, a, b, range);
}

KERNSMITH_INLINE v128_t Narrow(v128_t a, const OutputRange& range) { return Narrow(a, a, range); }

KERNSMITH_INLINE void StoreNarrowed(void* output, v128_t a, const OutputRange& range) {
  wasm_v128_store32_lane(output, Narrow(a, range), 0);
}

KERNSMITH_INLINE void StoreNarrowed(void* output, v128_t a, v128_t b, const OutputRange& range) {
  wasm_v128_store64_lane(output, Narrow(a, b, range), 0);
}

KERNSMITH_INLINE void StoreNarrowed(void* output, v128_t a, v128_t b, v128_t c, v128_t d,
                                    const OutputRange& range) {
  wasm_v128_store(output, Narrow(a, b, c, d, range));
}

}  // namespace kernsmith::simd::inline v128
