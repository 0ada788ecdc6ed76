// What a requantizing kernel reads: packed scales, and the output's zero point and clamp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"

namespace kernsmith {

// Scales are packed one vector of channels at a time, as planes of 32-bit words. fp32 has one
// plane, the scale itself. The other modes have these, and with x the accumulator, clamped to
// [~limit, limit] and shifted left, they compute
//
//   rndnu:   (floor(x * multiplier / 2^32) + rounding) >> right shift
//   tflite:  sign(h) * ((|h| + rounding) >> right shift), h = floor(x * multiplier / 2^31 + 1/2)
//
// The multiplier is in [2^30, 2^31). The right shift is 1 to 31 for rndnu and 0 to 32 for tflite.
enum ScalePlane : uint8_t {
  kMultiplierPlane,
  kRightShiftPlane,
  kRoundingPlane,
  kLeftShiftPlane,
  kLimitPlane,
  kScalePlanes,
};

// Bytes a channel.
static constexpr size_t PackedScaleBytes(Requantization mode) {
  return sizeof(int32_t) * (mode == Requantization::kFp32 ? 1 : size_t{kScalePlanes});
}

// Codes are in the output's own type, int8 or uint8. Vector kernels narrow the distance above
// `min`, which is unsigned for either type, and add `min` back modulo 256.
struct OutputParams {
  int32_t zero_point;
  int32_t min;
  int32_t max;
  // Repeated to fill a word, which any ISA broadcasts straight from memory.
  int32_t zero_above_min_x2;  // zero_point - min, as int16.
  int32_t max_above_min_x4;   // max - min, as uint8.
  int32_t min_x4;
};

// Needs min <= max.
static constexpr OutputParams MakeOutputParams(int32_t zero_point, int32_t min, int32_t max) {
  return {
      .zero_point = zero_point,
      .min = min,
      .max = max,
      .zero_above_min_x2 = static_cast<int32_t>(static_cast<uint16_t>(zero_point - min) * 0x10001U),
      .max_above_min_x4 = static_cast<int32_t>(static_cast<uint8_t>(max - min) * 0x1010101U),
      .min_x4 = static_cast<int32_t>(static_cast<uint8_t>(min) * 0x1010101U),
  };
}

}  // namespace kernsmith
