// Arithmetic on 64 8-bit codes. src/simd/scalar/codes.h describes the functions.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/avx512/int.h"
#include "src/simd/inline.h"

namespace kernsmith::simd {

struct Quad {
  VecI32 part[4];
};

// The low or high eight codes of each 128 bits, less `zero`, as int16.
template <typename T, bool kHigh>
KERNSMITH_INLINE __m512i CenteredWords(VecBytes codes, int32_t zero) {
  const VecBytes flipped = kIsSigned<T> ? XorBytes(codes, SplatBytes(0x80)) : codes;
  const __m512i words = kHigh ? _mm512_unpackhi_epi8(flipped, SplatBytes(0))
                              : _mm512_unpacklo_epi8(flipped, SplatBytes(0));
  return _mm512_sub_epi16(
      words, _mm512_set1_epi16(static_cast<int16_t>(kIsSigned<T> ? zero + 128 : zero)));
}

// Joins the halves of 32-bit values.
KERNSMITH_INLINE Quad JoinWords(__m512i low0, __m512i high0, __m512i low1, __m512i high1) {
  return {_mm512_unpacklo_epi16(low0, high0), _mm512_unpackhi_epi16(low0, high0),
          _mm512_unpacklo_epi16(low1, high1), _mm512_unpackhi_epi16(low1, high1)};
}

template <typename T>
KERNSMITH_INLINE Quad Centered(VecBytes codes, int32_t zero) {
  const __m512i first = CenteredWords<T, false>(codes, zero);
  const __m512i second = CenteredWords<T, true>(codes, zero);
  return JoinWords(first, _mm512_srai_epi16(first, 15), second, _mm512_srai_epi16(second, 15));
}

template <typename T>
KERNSMITH_INLINE Quad CenteredProducts(VecBytes a, int32_t a_zero, VecBytes b, int32_t b_zero) {
  const __m512i a0 = CenteredWords<T, false>(a, a_zero);
  const __m512i a1 = CenteredWords<T, true>(a, a_zero);
  const __m512i b0 = CenteredWords<T, false>(b, b_zero);
  const __m512i b1 = CenteredWords<T, true>(b, b_zero);
  return JoinWords(_mm512_mullo_epi16(a0, b0), _mm512_mulhi_epi16(a0, b0),
                   _mm512_mullo_epi16(a1, b1), _mm512_mulhi_epi16(a1, b1));
}

template <typename T>
KERNSMITH_INLINE VecBytes NarrowCentered(const Quad& values, int32_t zero) {
  const __m512i zeros = _mm512_set1_epi16(static_cast<int16_t>(zero));
  const __m512i first =
      _mm512_adds_epi16(_mm512_packs_epi32(values.part[0], values.part[1]), zeros);
  const __m512i second =
      _mm512_adds_epi16(_mm512_packs_epi32(values.part[2], values.part[3]), zeros);
  return kIsSigned<T> ? _mm512_packs_epi16(first, second) : _mm512_packus_epi16(first, second);
}

using Weights = __m512i;

KERNSMITH_INLINE Weights SplatWeights(int16_t a, int16_t b) {
  return Splat(static_cast<uint16_t>(a) + b * 65536);
}

KERNSMITH_INLINE VecI32 AddWeightedPairs(VecI32 addend, __m512i pairs, Weights weights) {
#if defined(__AVX512VNNI__)
  return _mm512_dpwssd_epi32(addend, pairs, weights);
#else
  return Add(addend, _mm512_madd_epi16(pairs, weights));
#endif
}

// Each code goes into the high byte of a word, which keeps its sign at no cost. The parts hold
// even and odd elements in turn, because a mask is cheaper than another shuffle.
KERNSMITH_INLINE Quad CodePairs(VecBytes a, VecBytes b) {
  const __m512i high_bytes = _mm512_set1_epi16(-256);
  const __m512i first = _mm512_unpacklo_epi16(a, b);
  const __m512i second = _mm512_unpackhi_epi16(a, b);
  return {_mm512_slli_epi16(first, 8), And(first, high_bytes), _mm512_slli_epi16(second, 8),
          And(second, high_bytes)};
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
#if defined(__AVX512VNNI__)
    addends.part[i] =
        _mm512_dpbusd_epi32(addends.part[i], _mm512_slli_epi16(weights, 8), pairs.part[i]);
#else
    addends.part[i] =
        AddWeightedPairs(addends.part[i], _mm512_srai_epi16(pairs.part[i], 8), weights);
#endif
  }
  return addends;
}

// One shuffle does the first 16 bits of the shift, and puts even and odd elements back in order.
KERNSMITH_INLINE VecBytes NarrowSums(const Quad& sums, int shift) {
  const auto words = [shift](VecI32 even, VecI32 odd) {
    const __m512i high_words = _mm512_set4_epi32(0x0F0E, 0x0B0A, 0x0706, 0x0302);
    const __m512i merged = _mm512_mask_shuffle_epi8(odd, 0x3333333333333333, even, high_words);
    return _mm512_sra_epi16(merged, _mm_cvtsi32_si128(shift - 16));
  };
  return _mm512_packs_epi16(words(sums.part[0], sums.part[1]), words(sums.part[2], sums.part[3]));
}

KERNSMITH_INLINE bool AnyLacks(const Quad& v, VecI32 bits) {
  __mmask16 have = _mm512_test_epi32_mask(v.part[0], bits);
  KERNSMITH_UNROLL
  for (size_t i = 1; i < 4; ++i) have = _mm512_mask_test_epi32_mask(have, v.part[i], bits);
  return have != 0xFFFF;
}

}  // namespace kernsmith::simd
