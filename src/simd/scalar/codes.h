// Arithmetic on whole vectors of 8-bit codes. A Quad holds one int32 for each byte of a VecBytes,
// in whichever order suits the base; each way of making one has a narrowing that undoes its order.
//
//   Centered<T>(codes, zero)             code - zero.
//   CenteredProducts<T>(a, za, b, zb)    (a - za) * (b - zb).
//   NarrowCentered<T>(values, zero)      value + zero, saturated to T: undoes the two above.
//
//   WeightedSums(a, b, weights, addends) addend + 256 * (a * wa + b * wb), wrapping, for int8 codes
//                                        and `weights` = SplatWeights(wa, wb).
//   FineSums(a, b, weights, addends)     the same without the 256, for weights from 0 to 255.
//   NarrowSums(sums, shift)              sum >> shift, saturated to int8, for shifts of 16 to 31.
//
//   AnyLacks(quad, bits)                 whether some lane has none of `bits`, which is not
//   negative.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/scalar/int.h"

namespace kernsmith::simd {

struct Quad {
  VecI32 part[4];
};

template <typename T>
KERNSMITH_INLINE Quad Centered(VecBytes codes, int32_t zero) {
  Quad values;
  KERNSMITH_UNROLL
  for (size_t i = 0; i < 4; ++i) values.part[i] = static_cast<T>(codes.lane[i]) - zero;
  return values;
}

template <typename T>
KERNSMITH_INLINE Quad CenteredProducts(VecBytes a, int32_t a_zero, VecBytes b, int32_t b_zero) {
  Quad products = Centered<T>(a, a_zero);
  const Quad factors = Centered<T>(b, b_zero);
  KERNSMITH_UNROLL
  for (size_t i = 0; i < 4; ++i) products.part[i] *= factors.part[i];
  return products;
}

template <typename T>
KERNSMITH_INLINE VecBytes NarrowCentered(const Quad& values, int32_t zero) {
  constexpr int32_t kLowest = kIsSigned<T> ? -128 : 0;
  VecBytes codes;
  KERNSMITH_UNROLL
  for (size_t i = 0; i < 4; ++i) {
    codes.lane[i] =
        static_cast<uint8_t>(Clamp(values.part[i], kLowest - zero, kLowest + 255 - zero) + zero);
  }
  return codes;
}

struct Weights {
  int32_t a;
  int32_t b;
};

KERNSMITH_INLINE Weights SplatWeights(int16_t a, int16_t b) { return {a, b}; }

KERNSMITH_INLINE Quad FineSums(VecBytes a, VecBytes b, Weights weights, Quad addends) {
  KERNSMITH_UNROLL
  for (size_t i = 0; i < 4; ++i) {
    addends.part[i] = Add(addends.part[i], Add(static_cast<int8_t>(a.lane[i]) * weights.a,
                                               static_cast<int8_t>(b.lane[i]) * weights.b));
  }
  return addends;
}

KERNSMITH_INLINE Quad WeightedSums(VecBytes a, VecBytes b, Weights weights, const Quad& addends) {
  return FineSums(a, b, {256 * weights.a, 256 * weights.b}, addends);
}

KERNSMITH_INLINE VecBytes NarrowSums(const Quad& sums, int shift) {
  return Narrow<int8_t>(sums.part[0] >> shift, sums.part[1] >> shift, sums.part[2] >> shift,
                        sums.part[3] >> shift);
}

KERNSMITH_INLINE bool AnyLacks(const Quad& v, VecI32 bits) {
  return (v.part[0] & bits) == 0 || (v.part[1] & bits) == 0 || (v.part[2] & bits) == 0 ||
         (v.part[3] & bits) == 0;
}

}  // namespace kernsmith::simd
