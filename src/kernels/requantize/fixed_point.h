// TensorFlow Lite's fixed-point arithmetic on single values.
#pragma once

#include <cstdint>

namespace kernsmith {

// The number multiplier * 2^(exponent - 31). The multiplier is 0 or in [2^30, 2^31).
struct FixedPoint {
  int32_t multiplier;
  int exponent;
};

// Rounds a finite scale that is not negative. Below 2^-32 both parts are 0.
FixedPoint ToFixedPoint(double scale);

// a * b / 2^31, ties up. The operands must not both be INT32_MIN.
static constexpr int32_t RoundedHighProduct(int32_t a, int32_t b) {
  return static_cast<int32_t>((int64_t{a} * b + (int64_t{1} << 30)) >> 31);
}

// value / 2^shift, ties away from zero, for shifts of 0 to 62.
static constexpr int32_t RoundedShiftRight(int32_t value, int shift) {
  if (shift == 0) return value;
  return static_cast<int32_t>((value + (int64_t{1} << (shift - 1)) - (value < 0 ? 1 : 0)) >> shift);
}

// value * 2^shift, for any shift that is not negative.
static constexpr int32_t SaturatingShiftLeft(int32_t value, int shift) {
  const int64_t shifted = value * (int64_t{1} << (shift < 31 ? shift : 31));
  if (shifted > INT32_MAX) return INT32_MAX;
  return shifted < INT32_MIN ? INT32_MIN : static_cast<int32_t>(shifted);
}

// value * scale, with TensorFlow Lite's two roundings.
static constexpr int32_t ApplyFixedPoint(int32_t value, FixedPoint scale) {
  if (scale.exponent > 0) {
    return RoundedHighProduct(SaturatingShiftLeft(value, scale.exponent), scale.multiplier);
  }
  return RoundedShiftRight(RoundedHighProduct(value, scale.multiplier), -scale.exponent);
}

}  // namespace kernsmith
