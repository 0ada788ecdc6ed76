#include "test/reference/requantize/requantize.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace kernsmith::reference {
namespace {

int32_t Saturate(double value) {
  return static_cast<int32_t>(std::clamp<double>(value, INT32_MIN, INT32_MAX));
}

// floor(value / 2^shift + 1/2), for |value| <= 2^62 and shift >= 1.
int64_t RoundTiesUp(int64_t value, int shift) {
  return shift > 63 ? 0 : ((value >> (shift - 1)) + 1) >> 1;
}

int32_t Fp32(int32_t accumulator, float scale) {
  const float product = static_cast<float>(accumulator) * scale;
  return Saturate(std::nearbyint(product));
}

int32_t Rndnu(int32_t accumulator, float scale) {
  int exponent = 0;
  const auto significand = static_cast<int64_t>(std::ldexp(std::frexp(scale, &exponent), 24));
  if (exponent >= 24) return Saturate(accumulator * static_cast<double>(scale));
  return Saturate(static_cast<double>(RoundTiesUp(accumulator * significand, 24 - exponent)));
}

int32_t Tflite(int32_t accumulator, double scale) {
  int exponent = 0;
  int64_t multiplier = std::llround(std::ldexp(std::frexp(scale, &exponent), 31));
  if (multiplier == int64_t{1} << 31) {
    multiplier /= 2;
    ++exponent;
  }
  if (exponent < -31) return 0;
  const int32_t shifted = Saturate(std::ldexp(accumulator, std::max(exponent, 0)));
  const auto high = static_cast<double>(RoundTiesUp(shifted * multiplier, 31));
  return Saturate(std::round(std::ldexp(high, std::min(exponent, 0))));
}

}  // namespace

int32_t Requantize(int32_t accumulator, ChannelScale scale, Requantization mode) {
  if (mode == Requantization::kFp32) return Fp32(accumulator, scale.single);
  if (mode == Requantization::kRndnu) return Rndnu(accumulator, scale.single);
  return Tflite(accumulator, scale.precise);
}

int32_t RequantizeToCode(int32_t accumulator, ChannelScale scale, Requantization mode,
                         int32_t zero_point, int32_t min, int32_t max) {
  const int64_t code = int64_t{Requantize(accumulator, scale, mode)} + zero_point;
  return static_cast<int32_t>(std::clamp<int64_t>(code, min, max));
}

}  // namespace kernsmith::reference
