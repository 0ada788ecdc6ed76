// Arithmetic on 16 8-bit codes. src/simd/scalar/codes.h describes the functions.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/sse/int.h"

namespace kernsmith::simd {

struct Quad {
  VecI32 part[4];
};

// The low or high eight codes of each 128 bits, less `zero`, as int16.
template <typename T, bool kHigh>
KERNSMITH_INLINE __m128i CenteredWords(VecBytes codes, int32_t zero) {
  const VecBytes flipped = kIsSigned<T> ? XorBytes(codes, SplatBytes(0x80)) : codes;
  const __m128i words =
      kHigh ? _mm_unpackhi_epi8(flipped, SplatBytes(0)) : _mm_unpacklo_epi8(flipped, SplatBytes(0));
  return _mm_sub_epi16(words,
                       _mm_set1_epi16(static_cast<int16_t>(kIsSigned<T> ? zero + 128 : zero)));
}

// Joins the halves of 32-bit values.
KERNSMITH_INLINE Quad JoinWords(__m128i low0, __m128i high0, __m128i low1, __m128i high1) {
  return {_mm_unpacklo_epi16(low0, high0), _mm_unpackhi_epi16(low0, high0),
          _mm_unpacklo_epi16(low1, high1), _mm_unpackhi_epi16(low1, high1)};
}

template <typename T>
KERNSMITH_INLINE Quad Centered(VecBytes codes, int32_t zero) {
  const __m128i first = CenteredWords<T, false>(codes, zero);
  const __m128i second = CenteredWords<T, true>(codes, zero);
  return JoinWords(first, _mm_srai_epi16(first, 15), second, _mm_srai_epi16(second, 15));
}

template <typename T>
KERNSMITH_INLINE Quad CenteredProducts(VecBytes a, int32_t a_zero, VecBytes b, int32_t b_zero) {
  const __m128i a0 = CenteredWords<T, false>(a, a_zero);
  const __m128i a1 = CenteredWords<T, true>(a, a_zero);
  const __m128i b0 = CenteredWords<T, false>(b, b_zero);
  const __m128i b1 = CenteredWords<T, true>(b, b_zero);
  return JoinWords(_mm_mullo_epi16(a0, b0), _mm_mulhi_epi16(a0, b0), _mm_mullo_epi16(a1, b1),
                   _mm_mulhi_epi16(a1, b1));
}

template <typename T>
KERNSMITH_INLINE VecBytes NarrowCentered(const Quad& values, int32_t zero) {
  const __m128i zeros = _mm_set1_epi16(static_cast<int16_t>(zero));
  const __m128i first = _mm_adds_epi16(_mm_packs_epi32(values.part[0], values.part[1]), zeros);
  const __m128i second = _mm_adds_epi16(_mm_packs_epi32(values.part[2], values.part[3]), zeros);
  return kIsSigned<T> ? _mm_packs_epi16(first, second) : _mm_packus_epi16(first, second);
}

using Weights = __m128i;

KERNSMITH_INLINE Weights SplatWeights(int16_t a, int16_t b) {
  return Splat(static_cast<uint16_t>(a) + b * 65536);
}

KERNSMITH_INLINE VecI32 AddWeightedPairs(VecI32 addend, __m128i pairs, Weights weights) {
  return Add(addend, _mm_madd_epi16(pairs, weights));
}

// Each code goes into the high byte of a word, which keeps its sign at no cost.
KERNSMITH_INLINE Quad CodePairs(VecBytes a, VecBytes b) {
  const VecBytes zero = SplatBytes(0);
  const VecBytes first = _mm_unpacklo_epi8(a, b);
  const VecBytes second = _mm_unpackhi_epi8(a, b);
  return {_mm_unpacklo_epi8(zero, first), _mm_unpackhi_epi8(zero, first),
          _mm_unpacklo_epi8(zero, second), _mm_unpackhi_epi8(zero, second)};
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
    addends.part[i] = AddWeightedPairs(addends.part[i], _mm_srai_epi16(pairs.part[i], 8), weights);
  }
  return addends;
}

KERNSMITH_INLINE VecBytes NarrowSums(const Quad& sums, int shift) {
  const auto shifted = [&](size_t i) { return ShiftRight(sums.part[i], shift); };
  return _mm_packs_epi16(_mm_packs_epi32(shifted(0), shifted(1)),
                         _mm_packs_epi32(shifted(2), shifted(3)));
}

// Saturation keeps a value from becoming zero, and SSE2 has no 32-bit minimum.
KERNSMITH_INLINE bool AnyLacks(const Quad& v, VecI32 bits) {
  const __m128i least = _mm_min_epi16(_mm_packs_epi32(And(v.part[0], bits), And(v.part[1], bits)),
                                      _mm_packs_epi32(And(v.part[2], bits), And(v.part[3], bits)));
  return _mm_movemask_epi8(_mm_cmpeq_epi16(least, Splat(0))) != 0;
}

}  // namespace kernsmith::simd
