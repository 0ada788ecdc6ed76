// Integers in a 512-bit x86 register. Needs AVX-512 F, BW, DQ and VL. See docs/simd.md.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/avx512/float.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

using VecI32 = __m512i;
using MaskI32 = __mmask16;
using VecBytes = __m512i;
constexpr size_t kByteLanes = 4 * kLanes;

// Selects the first `count` <= 64 bytes.
KERNSMITH_INLINE __mmask64 FirstBytes(size_t count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

KERNSMITH_INLINE VecBytes LoadBytes(const void* source) { return _mm512_loadu_si512(source); }
KERNSMITH_INLINE void StoreBytes(void* target, VecBytes v) { _mm512_storeu_si512(target, v); }
KERNSMITH_INLINE VecBytes LoadBytesPartial(const void* source, size_t count) {
  return _mm512_maskz_loadu_epi8(FirstBytes(count), source);
}
KERNSMITH_INLINE void StoreBytesPartial(void* target, VecBytes v, size_t count) {
  _mm512_mask_storeu_epi8(target, FirstBytes(count), v);
}

KERNSMITH_INLINE VecI32 Load(const int32_t* source) { return LoadBytes(source); }
KERNSMITH_INLINE void Store(int32_t* target, VecI32 v) { StoreBytes(target, v); }
KERNSMITH_INLINE VecI32 LoadPartial(const int32_t* source, size_t count) {
  return _mm512_maskz_loadu_epi32(FirstLanes(count), source);
}
KERNSMITH_INLINE void StorePartial(int32_t* target, VecI32 v, size_t count) {
  _mm512_mask_storeu_epi32(target, FirstLanes(count), v);
}

KERNSMITH_INLINE VecI32 Splat(int32_t value) { return _mm512_set1_epi32(value); }
KERNSMITH_INLINE VecI32 Add(VecI32 a, VecI32 b) { return _mm512_add_epi32(a, b); }
KERNSMITH_INLINE VecI32 Sub(VecI32 a, VecI32 b) { return _mm512_sub_epi32(a, b); }
KERNSMITH_INLINE VecI32 And(VecI32 a, VecI32 b) { return _mm512_and_si512(a, b); }
KERNSMITH_INLINE VecI32 Or(VecI32 a, VecI32 b) { return _mm512_or_si512(a, b); }
KERNSMITH_INLINE VecI32 Xor(VecI32 a, VecI32 b) { return _mm512_xor_si512(a, b); }
KERNSMITH_INLINE VecI32 ShiftLeft(VecI32 v, int bits) {
  return _mm512_sll_epi32(v, _mm_cvtsi32_si128(bits));
}
KERNSMITH_INLINE VecI32 ShiftRight(VecI32 v, int bits) {
  return _mm512_sra_epi32(v, _mm_cvtsi32_si128(bits));
}
KERNSMITH_INLINE VecI32 ShiftRightLogical(VecI32 v, int bits) {
  return _mm512_srl_epi32(v, _mm_cvtsi32_si128(bits));
}
KERNSMITH_INLINE VecI32 Mul(VecI32 a, VecI32 b) { return _mm512_mullo_epi32(a, b); }
KERNSMITH_INLINE VecI32 Min(VecI32 a, VecI32 b) { return _mm512_min_epi32(a, b); }
KERNSMITH_INLINE VecI32 Max(VecI32 a, VecI32 b) { return _mm512_max_epi32(a, b); }
KERNSMITH_INLINE VecI32 Clamp(VecI32 v, VecI32 low, VecI32 high) { return Min(Max(v, low), high); }

KERNSMITH_INLINE MaskI32 Less(VecI32 a, VecI32 b) { return _mm512_cmplt_epi32_mask(a, b); }
KERNSMITH_INLINE MaskI32 Equal(VecI32 a, VecI32 b) { return _mm512_cmpeq_epi32_mask(a, b); }
KERNSMITH_INLINE VecI32 Select(MaskI32 mask, VecI32 yes, VecI32 no) {
  return _mm512_mask_blend_epi32(mask, no, yes);
}

// GCC's _mm512_reduce_add_epi32 ends in a signed addition, which must not wrap.
KERNSMITH_INLINE int32_t ReduceAdd(VecI32 v) {
  v = Add(v, _mm512_shuffle_i32x4(v, v, _MM_SHUFFLE(1, 0, 3, 2)));
  __m128i sum = _mm_add_epi32(_mm512_castsi512_si128(v), _mm512_extracti32x4_epi32(v, 1));
  sum = _mm_add_epi32(sum, _mm_unpackhi_epi64(sum, sum));
  return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32(sum, 1)));
}

KERNSMITH_INLINE VecF32 ToFloat(VecI32 v) { return _mm512_cvtepi32_ps(v); }
KERNSMITH_INLINE VecI32 RoundToInt(VecF32 v) { return _mm512_cvtps_epi32(v); }
KERNSMITH_INLINE VecI32 TruncateToInt(VecF32 v) { return _mm512_cvttps_epi32(v); }
KERNSMITH_INLINE VecI32 BitsOf(VecF32 v) { return _mm512_castps_si512(v); }
KERNSMITH_INLINE VecF32 FloatFromBits(VecI32 bits) { return _mm512_castsi512_ps(bits); }

KERNSMITH_INLINE VecBytes SplatBytes(int value) {
  return _mm512_set1_epi8(static_cast<char>(value));
}
KERNSMITH_INLINE VecBytes XorBytes(VecBytes a, VecBytes b) { return Xor(a, b); }

template <typename T>
KERNSMITH_INLINE VecBytes MinBytes(VecBytes a, VecBytes b) {
  return kIsSigned<T> ? _mm512_min_epi8(a, b) : _mm512_min_epu8(a, b);
}

template <typename T>
KERNSMITH_INLINE VecBytes MaxBytes(VecBytes a, VecBytes b) {
  return kIsSigned<T> ? _mm512_max_epi8(a, b) : _mm512_max_epu8(a, b);
}

template <typename T>
KERNSMITH_INLINE VecBytes Narrow(VecI32 v0, VecI32 v1, VecI32 v2, VecI32 v3) {
  const VecI32 low = _mm512_packs_epi32(v0, v1);
  const VecI32 high = _mm512_packs_epi32(v2, v3);
  const VecBytes bytes =
      kIsSigned<T> ? _mm512_packs_epi16(low, high) : _mm512_packus_epi16(low, high);
  // The packs work within 128-bit quarters.
  const VecI32 order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  return _mm512_permutexvar_epi32(order, bytes);
}

template <typename T>
KERNSMITH_INLINE VecI32 WidenQuarter(__m128i bytes) {
  return kIsSigned<T> ? _mm512_cvtepi8_epi32(bytes) : _mm512_cvtepu8_epi32(bytes);
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWiden(const T* source) {
  return WidenQuarter<T>(LoadUnaligned<__m128i>(source));
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWidenPartial(const T* source, size_t count) {
  return WidenQuarter<T>(_mm_maskz_loadu_epi8(FirstLanes(count), source));
}

template <typename T>
KERNSMITH_INLINE __m128i NarrowToQuarter(VecI32 v) {
  return kIsSigned<T> ? _mm512_cvtsepi32_epi8(v) : _mm512_cvtusepi32_epi8(Max(v, Splat(0)));
}

template <typename T>
KERNSMITH_INLINE void StoreNarrow(T* target, VecI32 v) {
  StoreUnaligned(target, NarrowToQuarter<T>(v));
}

template <typename T>
KERNSMITH_INLINE void StoreNarrowPartial(T* target, VecI32 v, size_t count) {
  _mm_mask_storeu_epi8(target, FirstLanes(count), NarrowToQuarter<T>(v));
}

}  // namespace kernsmith::simd
