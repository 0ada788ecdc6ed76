// Requantization of 4 channels. src/simd/scalar/requantize.h describes the functions.
#pragma once

#include "src/kernels/requantize/params.h"
#include "src/simd/rvv/int.h"

namespace kernsmith::simd {

template <Requantization kMode>
static constexpr size_t kScaleBytes = kLanes * PackedScaleBytes(kMode);

template <Requantization kMode>
struct Scales {
  VecI32 planes[kScaleBytes<kMode> / sizeof(VecI32)];
};

template <Requantization kMode>
KERNSMITH_INLINE Scales<kMode> LoadScales(const void* packed) {
  Scales<kMode> scales;
  KERNSMITH_UNROLL
  for (size_t i = 0; i < sizeof(scales) / sizeof(VecI32); ++i) {
    scales.planes[i] = LoadBytes(static_cast<const uint8_t*>(packed) + i * sizeof(VecI32));
  }
  return scales;
}

template <bool kGuard, Requantization kMode>
KERNSMITH_INLINE VecI32 LimitAndShiftLeft(VecI32 sums, const Scales<kMode>& scales) {
  if constexpr (!kGuard) return sums;
  const VecI32 limit = scales.planes[kLimitPlane];
  return Clamp(sums, ~limit, limit) << scales.planes[kLeftShiftPlane];
}

template <bool kGuard = true>
KERNSMITH_INLINE VecI32 Requantize(VecI32 sums, const Scales<Requantization::kFp32>& scales) {
  // Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits. The bits of larger sums
  // still rise with them, and those of negative sums are negative.
  const VecF32 magic = Splat(0x1.8p23F);
  const VecF32 scaled = ToFloat(sums) * FloatFromBits(scales.planes[0]);
  return Max(BitsOf(scaled + magic), Splat(0)) - BitsOf(magic);
}

template <bool kGuard = true>
KERNSMITH_INLINE VecI32 Requantize(VecI32 sums, const Scales<Requantization::kRndnu>& scales) {
  const VecI32 high =
      ShiftedProduct<32>(LimitAndShiftLeft<kGuard>(sums, scales), scales.planes[kMultiplierPlane]);
  return (high + scales.planes[kRoundingPlane]) >> scales.planes[kRightShiftPlane];
}

template <bool kGuard = true>
KERNSMITH_INLINE VecI32 Requantize(VecI32 sums, const Scales<Requantization::kTflite>& scales) {
  const VecI32 high = ShiftedProduct<31, 1 << 30>(LimitAndShiftLeft<kGuard>(sums, scales),
                                                  scales.planes[kMultiplierPlane]);
  // The shift may be 32.
  const auto rounded = As<uint32_t>(Add(Max(high, -high), scales.planes[kRoundingPlane]));
  const VecI32 magnitude = Convert<int32_t>(Convert<int64_t>(rounded) >>
                                            Convert<int64_t>(scales.planes[kRightShiftPlane]));
  return high < 0 ? -magnitude : magnitude;
}

template <Requantization kMode>
KERNSMITH_INLINE VecI32 RequantizeRectified(VecI32 sums, const Scales<kMode>& scales) {
  return Requantize<false>(sums, scales);
}

// The codes of four vectors.
using Codes = VecBytes;

struct OutputRange {
  int32_t zero_point;
  int32_t min;  // Less the zero point, like `max`.
  int32_t max;
};

KERNSMITH_INLINE OutputRange LoadOutputRange(const OutputParams& params) {
  return {params.zero_point, params.min - params.zero_point, params.max - params.zero_point};
}

KERNSMITH_INLINE Lanes<uint8_t> ToCodes(VecI32 v, const OutputRange& range) {
  return Convert<uint8_t>(Clamp(v, Splat(range.min), Splat(range.max)) + range.zero_point);
}

KERNSMITH_INLINE Codes Narrow(VecI32 a, VecI32 b, VecI32 c, VecI32 d, const OutputRange& range) {
  return JoinBytes(ToCodes(a, range), ToCodes(b, range), ToCodes(c, range), ToCodes(d, range));
}

KERNSMITH_INLINE Codes NarrowInLanes(VecI32 a, VecI32 b, VecI32 c, VecI32 d,
                                     const OutputRange& range) {
  return Narrow(a, b, c, d, range);
}

}  // namespace kernsmith::simd
