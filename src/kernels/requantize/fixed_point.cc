#include "src/kernels/requantize/fixed_point.h"

#include <cstdint>
#include <cstring>

namespace kernsmith {

// Works on the bits: a model has tens of thousands of scales, and frexp and round are calls.
FixedPoint ToFixedPoint(double scale) {
  constexpr uint64_t kLeadingOne = uint64_t{1} << 52;
  uint64_t bits = 0;
  std::memcpy(&bits, &scale, sizeof(bits));
  int exponent = static_cast<int>((bits >> 52) & 0x7FF) - 1022;
  const uint64_t significand = kLeadingOne | (bits & (kLeadingOne - 1));
  uint64_t multiplier = (significand + (uint64_t{1} << 21)) >> 22;
  if (multiplier > INT32_MAX) {
    multiplier /= 2;
    ++exponent;
  }
  if (exponent < -31) return {0, 0};
  return {static_cast<int32_t>(multiplier), exponent};
}

}  // namespace kernsmith
