// Arithmetic on 16 8-bit codes. src/simd/scalar/codes.h describes the functions.
#pragma once

#include <wasm_simd128.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/wasm/int.h"

namespace kernsmith::simd {

struct Quad {
  VecI32 part[4];
};

template <typename T, bool kHigh>
KERNSMITH_INLINE v128_t CenteredWords(VecBytes codes, int32_t zero) {
  const v128_t low =
      kIsSigned<T> ? wasm_i16x8_extend_low_i8x16(codes) : wasm_u16x8_extend_low_u8x16(codes);
  const v128_t high =
      kIsSigned<T> ? wasm_i16x8_extend_high_i8x16(codes) : wasm_u16x8_extend_high_u8x16(codes);
  return wasm_i16x8_sub(kHigh ? high : low, wasm_i16x8_splat(static_cast<int16_t>(zero)));
}

template <typename T>
KERNSMITH_INLINE Quad Centered(VecBytes codes, int32_t zero) {
  const v128_t first = CenteredWords<T, false>(codes, zero);
  const v128_t second = CenteredWords<T, true>(codes, zero);
  return {wasm_i32x4_extend_low_i16x8(first), wasm_i32x4_extend_high_i16x8(first),
          wasm_i32x4_extend_low_i16x8(second), wasm_i32x4_extend_high_i16x8(second)};
}

template <typename T>
KERNSMITH_INLINE Quad CenteredProducts(VecBytes a, int32_t a_zero, VecBytes b, int32_t b_zero) {
  const v128_t a0 = CenteredWords<T, false>(a, a_zero);
  const v128_t a1 = CenteredWords<T, true>(a, a_zero);
  const v128_t b0 = CenteredWords<T, false>(b, b_zero);
  const v128_t b1 = CenteredWords<T, true>(b, b_zero);
  return {wasm_i32x4_extmul_low_i16x8(a0, b0), wasm_i32x4_extmul_high_i16x8(a0, b0),
          wasm_i32x4_extmul_low_i16x8(a1, b1), wasm_i32x4_extmul_high_i16x8(a1, b1)};
}

template <typename T>
KERNSMITH_INLINE VecBytes NarrowCentered(const Quad& values, int32_t zero) {
  const v128_t zeros = wasm_i16x8_splat(static_cast<int16_t>(zero));
  const v128_t first =
      wasm_i16x8_add_sat(wasm_i16x8_narrow_i32x4(values.part[0], values.part[1]), zeros);
  const v128_t second =
      wasm_i16x8_add_sat(wasm_i16x8_narrow_i32x4(values.part[2], values.part[3]), zeros);
  return kIsSigned<T> ? wasm_i8x16_narrow_i16x8(first, second)
                      : wasm_u8x16_narrow_i16x8(first, second);
}

using Weights = v128_t;

KERNSMITH_INLINE Weights SplatWeights(int16_t a, int16_t b) {
  return Splat(static_cast<uint16_t>(a) + b * 65536);
}

KERNSMITH_INLINE VecI32 AddWeightedPairs(VecI32 addend, v128_t pairs, Weights weights) {
  return Add(addend, wasm_i32x4_dot_i16x8(pairs, weights));
}

KERNSMITH_INLINE VecBytes InterleaveLowBytes(VecBytes a, VecBytes b) {
  return wasm_i8x16_shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}
KERNSMITH_INLINE VecBytes InterleaveHighBytes(VecBytes a, VecBytes b) {
  return wasm_i8x16_shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

// Each code goes into the high byte of a word, which keeps its sign at no cost.
KERNSMITH_INLINE Quad CodePairs(VecBytes a, VecBytes b) {
  const VecBytes zero = SplatBytes(0);
  const VecBytes first = InterleaveLowBytes(a, b);
  const VecBytes second = InterleaveHighBytes(a, b);
  return {InterleaveLowBytes(zero, first), InterleaveHighBytes(zero, first),
          InterleaveLowBytes(zero, second), InterleaveHighBytes(zero, second)};
}

KERNSMITH_INLINE Quad WeightedSums(VecBytes a, VecBytes b, Weights weights, Quad addends) {
  const Quad pairs = CodePairs(a, b);
  KERNSMITH_UNROLL
  for (size_t i = 0; i < 4; ++i) {
    addends.part[i] = AddWeightedPairs(addends.part[i], pairs.part[i], weights);
  }
  return addends;
}

KERNSMITH_INLINE Quad FineSums(VecBytes a, VecBytes b, Weights weights, Quad addends) {
  const Quad pairs = CodePairs(a, b);
  KERNSMITH_UNROLL
  for (size_t i = 0; i < 4; ++i) {
    addends.part[i] = AddWeightedPairs(addends.part[i], wasm_i16x8_shr(pairs.part[i], 8), weights);
  }
  return addends;
}

KERNSMITH_INLINE VecBytes NarrowSums(const Quad& sums, int shift) {
  return Narrow<int8_t>(ShiftRight(sums.part[0], shift), ShiftRight(sums.part[1], shift),
                        ShiftRight(sums.part[2], shift), ShiftRight(sums.part[3], shift));
}

KERNSMITH_INLINE bool AnyLacks(const Quad& v, VecI32 bits) {
  const VecI32 least = Min(Min(And(v.part[0], bits), And(v.part[1], bits)),
                           Min(And(v.part[2], bits), And(v.part[3], bits)));
  return !wasm_i32x4_all_true(least);
}

}  // namespace kernsmith::simd
