// AVX-512 F, BW, CD, DQ and VL on AVX2: SIMDe, and what it lacks or gets wrong.
// If the compiler says that an intrinsic "requires target feature", add it here.
#pragma once

#include <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_INLINE
#include <simde/x86/avx512.h>

#include "test/harness/stand_in/lanes.h"

namespace kernsmith::stand_in {

// Applies `operation` to the low halves of the operands, and then to the high ones.
template <class Result, class ResultHalf, class Half, class Operation, class... Operands>
static Result ByHalves(Operation operation, Operands... operands) {
  const ResultHalf halves[] = {operation(LanesOf<Half>(operands).at[0]...),
                               operation(LanesOf<Half>(operands).at[1]...)};
  return __builtin_bit_cast(Result, halves);
}

// Folds the upper half onto the lower until one lane is left, as the compilers' sequences do.
template <class T, class Vector, class Operation>
static T Reduce(Vector v, Operation operation) {
  auto lanes = LanesOf<T>(v);
  for (size_t half = lanes.kCount / 2; half > 0; half /= 2) {
    for (size_t i = 0; i < half; ++i) lanes.at[i] = operation(lanes.at[i], lanes.at[i + half]);
  }
  return lanes.at[0];
}

}  // namespace kernsmith::stand_in

// Kernels are in this namespace, so its functions hide the compiler's own. A macro needs an #undef.
namespace kernsmith {

// Masked loads and stores.
#define KERNSMITH_MASKED(prefix, suffix, Vector, T)                                               \
  KERNSMITH_IMITATION Vector prefix##_maskz_loadu_##suffix(uint64_t mask, const void* source) {   \
    return stand_in::MaskedLoad<T>(Vector{}, mask, source);                                       \
  }                                                                                               \
  KERNSMITH_IMITATION Vector prefix##_mask_loadu_##suffix(Vector otherwise, uint64_t mask,        \
                                                          const void* source) {                   \
    return stand_in::MaskedLoad<T>(otherwise, mask, source);                                      \
  }                                                                                               \
  KERNSMITH_IMITATION void prefix##_mask_storeu_##suffix(void* target, uint64_t mask, Vector v) { \
    stand_in::MaskedStore<T>(target, mask, v);                                                    \
  }
#define KERNSMITH_MASKED_WIDTH(prefix, Floats, Integers) \
  KERNSMITH_MASKED(prefix, ps, Floats, float)            \
  KERNSMITH_MASKED(prefix, epi8, Integers, int8_t)       \
  KERNSMITH_MASKED(prefix, epi16, Integers, int16_t)     \
  KERNSMITH_MASKED(prefix, epi32, Integers, int32_t)     \
  KERNSMITH_MASKED(prefix, epi64, Integers, int64_t)
KERNSMITH_MASKED_WIDTH(_mm, __m128, __m128i)
KERNSMITH_MASKED_WIDTH(_mm256, __m256, __m256i)
KERNSMITH_MASKED_WIDTH(_mm512, __m512, __m512i)

// Operations on lanes `x` of type `From` that give lanes of type `To`.
#define KERNSMITH_UNARY(name, Result, To, Operand, From, expression) \
  KERNSMITH_IMITATION Result name(Operand a) {                       \
    const auto lanes = stand_in::LanesOf<From>(a);                   \
    return stand_in::Tabulate<Result, To>([&](size_t i) {            \
      const From x = lanes.at[i];                                    \
      return expression;                                             \
    });                                                              \
  }
#undef _mm512_cvtepi8_epi16
#undef _mm512_cvtepu32_ps
#undef _mm512_cvtepi16_epi8
#undef _mm512_cvtepi64_epi32
KERNSMITH_UNARY(_mm512_cvtepi8_epi16, __m512i, int16_t, __m256i, int8_t, x)
KERNSMITH_UNARY(_mm512_cvtepu8_epi16, __m512i, int16_t, __m256i, uint8_t, x)
KERNSMITH_UNARY(_mm512_cvtepi8_epi32, __m512i, int32_t, __m128i, int8_t, x)
KERNSMITH_UNARY(_mm512_cvtepu8_epi32, __m512i, int32_t, __m128i, uint8_t, x)
KERNSMITH_UNARY(_mm512_cvtepi16_epi32, __m512i, int32_t, __m256i, int16_t, x)
KERNSMITH_UNARY(_mm512_cvtepu16_epi32, __m512i, int32_t, __m256i, uint16_t, x)
KERNSMITH_UNARY(_mm512_cvtepi32_epi64, __m512i, int64_t, __m256i, int32_t, x)
KERNSMITH_UNARY(_mm512_cvtepu32_epi64, __m512i, int64_t, __m256i, uint32_t, x)
KERNSMITH_UNARY(_mm512_cvtepi16_epi8, __m256i, int8_t, __m512i, int16_t, x)
KERNSMITH_UNARY(_mm512_cvtepi32_epi8, __m128i, int8_t, __m512i, int32_t, x)
KERNSMITH_UNARY(_mm512_cvtepi32_epi16, __m256i, int16_t, __m512i, int32_t, x)
KERNSMITH_UNARY(_mm512_cvtepi64_epi32, __m256i, int32_t, __m512i, int64_t, x)
KERNSMITH_UNARY(_mm512_cvtusepi32_epi8, __m128i, uint8_t, __m512i, uint32_t, x > 255 ? 255 : x)
KERNSMITH_UNARY(_mm512_cvtusepi32_epi16, __m256i, uint16_t, __m512i, uint32_t,
                x > 65535 ? 65535 : x)
KERNSMITH_UNARY(_mm512_cvtepi32_ps, __m512, float, __m512i, int32_t, x)
KERNSMITH_UNARY(_mm512_cvtepu32_ps, __m512, float, __m512i, uint32_t, x)

// Operations that AVX2 has at half the width.
#define KERNSMITH_HALVES_1(name, Result, ResultHalf, Operand, Half)                              \
  KERNSMITH_IMITATION Result _mm512_##name(Operand a) {                                          \
    return stand_in::ByHalves<Result, ResultHalf, Half>([](Half x) { return _mm256_##name(x); }, \
                                                        a);                                      \
  }
#define KERNSMITH_HALVES_2(name)                                         \
  KERNSMITH_IMITATION __m512i _mm512_##name(__m512i a, __m512i b) {      \
    return stand_in::ByHalves<__m512i, __m256i, __m256i>(                \
        [](__m256i x, __m256i y) { return _mm256_##name(x, y); }, a, b); \
  }
#undef _mm512_madd_epi16
#undef _mm512_mulhrs_epi16
#undef _mm512_packus_epi32
KERNSMITH_HALVES_1(cvtps_epi32, __m512i, __m256i, __m512, __m256)
KERNSMITH_HALVES_1(cvttps_epi32, __m512i, __m256i, __m512, __m256)
KERNSMITH_HALVES_1(cvtph_ps, __m512, __m256, __m256i, __m128i)
KERNSMITH_HALVES_2(madd_epi16)
KERNSMITH_HALVES_2(mulhi_epu16)
KERNSMITH_HALVES_2(mulhrs_epi16)
KERNSMITH_HALVES_2(packus_epi32)
KERNSMITH_HALVES_2(srav_epi32)

KERNSMITH_IMITATION __m512i _mm512_sra_epi32(__m512i a, __m128i bits) {
  return stand_in::ByHalves<__m512i, __m256i, __m256i>(
      [bits](__m256i x) { return _mm256_sra_epi32(x, bits); }, a);
}
KERNSMITH_IMITATION __m512i _mm512_srai_epi32(__m512i a, int bits) {
  return _mm512_sra_epi32(a, _mm_cvtsi32_si128(bits));
}
KERNSMITH_IMITATION __m512i _mm512_srai_epi64(__m512i a, unsigned bits) {
  const auto lanes = stand_in::LanesOf<int64_t>(a);
  return stand_in::Tabulate<__m512i, int64_t>(
      [&](size_t i) { return lanes.at[i] >> (bits < 63 ? bits : 63); });
}

#undef _mm512_cvtps_ph
#define _mm512_cvtps_ph(a, rounding)                         \
  ::kernsmith::stand_in::ByHalves<__m256i, __m128i, __m256>( \
      [](__m256 x) { return _mm256_cvtps_ph(x, rounding); }, a)

#undef _mm512_cvt_roundepu32_ps
KERNSMITH_IMITATION __m512 _mm512_cvt_roundepu32_ps(__m512i a, int rounding) {
  if ((rounding & 7) != _MM_FROUND_TO_ZERO) __builtin_trap();
  const auto lanes = stand_in::LanesOf<uint32_t>(a);
  return stand_in::Tabulate<__m512, float>([&](size_t i) {
    const int lost_bits = lanes.at[i] >> 24 == 0 ? 0 : 8 - __builtin_clz(lanes.at[i]);
    return lanes.at[i] >> lost_bits << lost_bits;
  });
}

// Only to whole numbers: the upper bits of `rounding`, which ask for a finer grid, must be clear.
#undef _mm512_roundscale_ps
#define _mm512_roundscale_ps(a, rounding)                  \
  ::kernsmith::stand_in::ByHalves<__m512, __m256, __m256>( \
      [](__m256 x) { return _mm256_round_ps(x, rounding); }, a)

// Only the minimum (4) and the maximum (5), which put -0 below +0 and prefer a number to a NaN.
#undef _mm512_range_ps
KERNSMITH_IMITATION __m512 _mm512_range_ps(__m512 a, __m512 b, int control) {
  if (control != 4 && control != 5) __builtin_trap();
  const auto first = stand_in::LanesOf<float>(a), second = stand_in::LanesOf<float>(b);
  return stand_in::Tabulate<__m512, float>([&](size_t i) {
    const float x = first.at[i], y = second.at[i];
    if (x != x || y != y) return x != x ? y : x;
    const bool x_is_lower = x < y || (x == y && __builtin_signbit(x));
    return x_is_lower == (control == 4) ? x : y;
  });
}
#undef _mm512_mask_range_ps
#define _mm512_mask_range_ps(otherwise, mask, a, b, control) \
  _mm512_mask_mov_ps(otherwise, mask, _mm512_range_ps(a, b, control))

// Comparisons.
#define KERNSMITH_COMPARE(name, T, relation)                                               \
  KERNSMITH_IMITATION uint64_t name(__m512i a, __m512i b) {                                \
    const auto x = stand_in::LanesOf<T>(a), y = stand_in::LanesOf<T>(b);                   \
    uint64_t mask = 0;                                                                     \
    for (size_t i = 0; i < x.kCount; ++i) mask |= uint64_t{x.at[i] relation y.at[i]} << i; \
    return mask;                                                                           \
  }
#undef _mm512_cmplt_epi16_mask
#undef _mm512_cmplt_epu16_mask
#undef _mm512_cmplt_epi32_mask
#undef _mm512_cmplt_epu32_mask
#undef _mm512_cmpneq_epi32_mask
KERNSMITH_COMPARE(_mm512_cmplt_epi16_mask, int16_t, <)
KERNSMITH_COMPARE(_mm512_cmplt_epu16_mask, uint16_t, <)
KERNSMITH_COMPARE(_mm512_cmplt_epi32_mask, int32_t, <)
KERNSMITH_COMPARE(_mm512_cmplt_epu32_mask, uint32_t, <)
KERNSMITH_COMPARE(_mm512_cmpneq_epi32_mask, int32_t, !=)

// Reductions.
#define KERNSMITH_REDUCE(name, Vector, T, expression)                   \
  KERNSMITH_IMITATION T name(Vector v) {                                \
    return stand_in::Reduce<T>(v, [](T x, T y) { return expression; }); \
  }
KERNSMITH_REDUCE(_mm512_reduce_add_ps, __m512, float, x + y)
KERNSMITH_REDUCE(_mm512_reduce_max_ps, __m512, float, x > y ? x : y)
KERNSMITH_REDUCE(_mm512_reduce_min_ps, __m512, float, x < y ? x : y)
KERNSMITH_REDUCE(_mm512_reduce_add_epi32, __m512i, int32_t, int32_t(uint32_t(x) + uint32_t(y)))
KERNSMITH_REDUCE(_mm512_reduce_max_epi32, __m512i, int32_t, x > y ? x : y)
KERNSMITH_REDUCE(_mm512_reduce_min_epi32, __m512i, int32_t, x < y ? x : y)

// Shuffles.
#undef _mm512_shuffle_i64x2
#define _mm512_shuffle_i64x2 _mm512_shuffle_i32x4

#undef _mm512_shuffle_epi32
KERNSMITH_IMITATION __m512i _mm512_shuffle_epi32(__m512i a, int order) {
  const auto lanes = stand_in::LanesOf<int32_t>(a);
  return stand_in::Tabulate<__m512i, int32_t>(
      [&](size_t i) { return lanes.at[i / 4 * 4 + (order >> 2 * (i % 4) & 3)]; });
}
#undef _mm512_mask_shuffle_epi32
#define _mm512_mask_shuffle_epi32(otherwise, mask, a, order) \
  _mm512_mask_mov_epi32(otherwise, mask, _mm512_shuffle_epi32(a, order))

#define KERNSMITH_ALIGN(name, T)                                                       \
  KERNSMITH_IMITATION __m512i name(__m512i high, __m512i low, size_t shift) {          \
    const auto first = stand_in::LanesOf<T>(low), second = stand_in::LanesOf<T>(high); \
    return stand_in::Tabulate<__m512i, T>([&](size_t i) {                              \
      i += shift % first.kCount;                                                       \
      return i < first.kCount ? first.at[i] : second.at[i - first.kCount];             \
    });                                                                                \
  }
#undef _mm512_alignr_epi32
#undef _mm512_alignr_epi64
KERNSMITH_ALIGN(_mm512_alignr_epi32, int32_t)
KERNSMITH_ALIGN(_mm512_alignr_epi64, int64_t)

#define KERNSMITH_GATHER(name, Vector, T)                                                       \
  KERNSMITH_IMITATION Vector name(__m512i indices, const void* base, int scale) {               \
    const auto lanes = stand_in::LanesOf<int32_t>(indices);                                     \
    return stand_in::Tabulate<Vector, T>([&](size_t i) {                                        \
      T value;                                                                                  \
      __builtin_memcpy(&value, static_cast<const char*>(base) + ptrdiff_t{lanes.at[i]} * scale, \
                       sizeof(T));                                                              \
      return value;                                                                             \
    });                                                                                         \
  }
#undef _mm512_i32gather_epi32
#undef _mm512_i32gather_ps
KERNSMITH_GATHER(_mm512_i32gather_epi32, __m512i, int32_t)
KERNSMITH_GATHER(_mm512_i32gather_ps, __m512, float)

}  // namespace kernsmith

// The wrappers must take the branches that they take in the real build.
#define __AVX512F__ 1
#define __AVX512BW__ 1
#define __AVX512CD__ 1
#define __AVX512DQ__ 1
#define __AVX512VL__ 1
