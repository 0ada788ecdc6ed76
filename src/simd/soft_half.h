// Conversions between f16 and f32 for ISAs that have none. `Bits` and `Floats` are uint32_t and
// float, or the compiler's vectors of them.
#pragma once

#include "src/simd/inline.h"

namespace kernsmith::simd {

// f32's exponent bias less f16's, in the place of an f32 exponent.
constexpr unsigned kHalfRebias = (127 - 15) << 23;
constexpr unsigned kSmallestNormalHalfAsFloat = kHalfRebias + (1 << 23);

template <typename Floats, typename Bits>
KERNSMITH_INLINE Floats HalfToFloat(Bits half) {
  const Bits magnitude = (half & 0x7FFF) << 13;
  // A subnormal is what remains of a normal number with its mantissa, less the implicit 1.
  const Floats subnormal =
      __builtin_bit_cast(Floats, magnitude + kSmallestNormalHalfAsFloat) - 0x1p-14f;
  Bits bits = magnitude + kHalfRebias;
  bits = magnitude >= (0x7C00 << 13) ? bits + kHalfRebias : bits;  // Infinity and NaN.
  bits = magnitude < (0x0400 << 13) ? __builtin_bit_cast(Bits, subnormal) : bits;
  return __builtin_bit_cast(Floats, bits | (half & 0x8000) << 16);
}

// Rounds to nearest-even.
template <typename Bits, typename Floats>
KERNSMITH_INLINE Bits FloatToHalf(Floats value) {
  const Bits bits = __builtin_bit_cast(Bits, value);
  const Bits magnitude = bits & 0x7FFFFFFF;
  // One unit in the last place of 0.5 is f16's smallest subnormal, so this addition rounds.
  const Floats aligned = __builtin_bit_cast(Floats, magnitude) + 0.5f;
  const Bits subnormal = __builtin_bit_cast(Bits, aligned) - __builtin_bit_cast(unsigned, 0.5f);
  Bits half = (magnitude - kHalfRebias + 0xFFF + ((magnitude >> 13) & 1)) >> 13;
  half = magnitude < kSmallestNormalHalfAsFloat ? subnormal : half;
  half = magnitude >= __builtin_bit_cast(unsigned, 65536.0f) ? Bits{} + 0x7C00 : half;
  half = magnitude > 0x7F800000 ? Bits{} + 0x7E00 : half;
  return half | ((bits >> 16) & 0x8000);
}

}  // namespace kernsmith::simd
