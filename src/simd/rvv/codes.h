// Arithmetic on 16 8-bit codes. src/simd/scalar/codes.h describes the functions.
#pragma once

#include "src/simd/rvv/int.h"

namespace kernsmith::simd {

struct Quad {
  VecI32 part[4];
};

template <class Part>
KERNSMITH_INLINE Quad MakeQuad(Part part) {
  return {part(0), part(1), part(2), part(3)};
}

template <typename T>
KERNSMITH_INLINE Quad Centered(VecBytes codes, int32_t zero) {
  return MakeQuad([&](size_t i) { return Convert<int32_t>(QuarterOf<T>(codes, i)) - zero; });
}

template <typename T>
KERNSMITH_INLINE Quad CenteredProducts(VecBytes a, int32_t a_zero, VecBytes b, int32_t b_zero) {
  const Quad x = Centered<T>(a, a_zero), y = Centered<T>(b, b_zero);
  return MakeQuad([&](size_t i) { return x.part[i] * y.part[i]; });
}

template <typename T>
KERNSMITH_INLINE VecBytes NarrowCentered(const Quad& values, int32_t zero) {
  const Quad v = MakeQuad(
      [&](size_t i) { return __builtin_elementwise_add_sat(values.part[i], Splat(zero)); });
  return Narrow<T>(v.part[0], v.part[1], v.part[2], v.part[3]);
}

struct Weights {
  int32_t a;
  int32_t b;
};

KERNSMITH_INLINE Weights SplatWeights(int16_t a, int16_t b) { return {a, b}; }

KERNSMITH_INLINE Quad FineSums(VecBytes a, VecBytes b, Weights weights, const Quad& addends) {
  const Quad x = Centered<int8_t>(a, 0), y = Centered<int8_t>(b, 0);
  return MakeQuad([&](size_t i) {
    return Add(Add(addends.part[i], x.part[i] * weights.a), y.part[i] * weights.b);
  });
}

KERNSMITH_INLINE Quad WeightedSums(VecBytes a, VecBytes b, Weights weights, const Quad& addends) {
  return FineSums(a, b, {256 * weights.a, 256 * weights.b}, addends);
}

KERNSMITH_INLINE VecBytes NarrowSums(const Quad& sums, int shift) {
  return Narrow<int8_t>(sums.part[0] >> shift, sums.part[1] >> shift, sums.part[2] >> shift,
                        sums.part[3] >> shift);
}

KERNSMITH_INLINE bool AnyLacks(const Quad& v, VecI32 bits) {
  return __builtin_reduce_min(Min(Min(v.part[0] & bits, v.part[1] & bits),
                                  Min(v.part[2] & bits, v.part[3] & bits))) == 0;
}

}  // namespace kernsmith::simd
