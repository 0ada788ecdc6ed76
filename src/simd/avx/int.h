// Integers in a 256-bit x86 register. Needs AVX2. See docs/simd.md.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/avx/float.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/sse/partial.h"

namespace kernsmith::simd {

using VecI32 = __m256i;
using MaskI32 = __m256i;
using VecBytes = __m256i;
constexpr size_t kByteLanes = 4 * kLanes;

KERNSMITH_INLINE VecBytes LoadBytes(const void* source) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(source));
}
KERNSMITH_INLINE void StoreBytes(void* target, VecBytes v) {
  _mm256_storeu_si256(static_cast<__m256i*>(target), v);
}

KERNSMITH_INLINE VecBytes LoadBytesPartial(const void* source, size_t count) {
  if (count < 16) return _mm256_zextsi128_si256(LoadUpTo16Bytes(source, count));
  const auto* halves = static_cast<const __m128i*>(source);
  return _mm256_set_m128i(LoadUpTo16Bytes(halves + 1, count - 16), _mm_loadu_si128(halves));
}

KERNSMITH_INLINE void StoreBytesPartial(void* target, VecBytes v, size_t count) {
  auto* halves = static_cast<__m128i*>(target);
  __m128i half = _mm256_castsi256_si128(v);
  if (count >= 16) {
    _mm_storeu_si128(halves++, half);
    half = _mm256_extracti128_si256(v, 1);
    count -= 16;
  }
  StoreUpTo16Bytes(halves, half, count);
}

KERNSMITH_INLINE VecI32 Load(const int32_t* source) { return LoadBytes(source); }
KERNSMITH_INLINE void Store(int32_t* target, VecI32 v) { StoreBytes(target, v); }
KERNSMITH_INLINE VecI32 LoadPartial(const int32_t* source, size_t count) {
  return LoadBytesPartial(source, count * sizeof(int32_t));
}
KERNSMITH_INLINE void StorePartial(int32_t* target, VecI32 v, size_t count) {
  StoreBytesPartial(target, v, count * sizeof(int32_t));
}

KERNSMITH_INLINE VecI32 Splat(int32_t value) { return _mm256_set1_epi32(value); }
KERNSMITH_INLINE VecI32 Add(VecI32 a, VecI32 b) { return _mm256_add_epi32(a, b); }
KERNSMITH_INLINE VecI32 Sub(VecI32 a, VecI32 b) { return _mm256_sub_epi32(a, b); }
KERNSMITH_INLINE VecI32 And(VecI32 a, VecI32 b) { return _mm256_and_si256(a, b); }
KERNSMITH_INLINE VecI32 Or(VecI32 a, VecI32 b) { return _mm256_or_si256(a, b); }
KERNSMITH_INLINE VecI32 Xor(VecI32 a, VecI32 b) { return _mm256_xor_si256(a, b); }
KERNSMITH_INLINE VecI32 ShiftLeft(VecI32 v, int bits) {
  return _mm256_sll_epi32(v, _mm_cvtsi32_si128(bits));
}
KERNSMITH_INLINE VecI32 ShiftRight(VecI32 v, int bits) {
  return _mm256_sra_epi32(v, _mm_cvtsi32_si128(bits));
}
KERNSMITH_INLINE VecI32 ShiftRightLogical(VecI32 v, int bits) {
  return _mm256_srl_epi32(v, _mm_cvtsi32_si128(bits));
}
KERNSMITH_INLINE VecI32 Mul(VecI32 a, VecI32 b) { return _mm256_mullo_epi32(a, b); }
KERNSMITH_INLINE VecI32 Min(VecI32 a, VecI32 b) { return _mm256_min_epi32(a, b); }
KERNSMITH_INLINE VecI32 Max(VecI32 a, VecI32 b) { return _mm256_max_epi32(a, b); }
KERNSMITH_INLINE VecI32 Clamp(VecI32 v, VecI32 low, VecI32 high) { return Min(Max(v, low), high); }

KERNSMITH_INLINE MaskI32 Less(VecI32 a, VecI32 b) { return _mm256_cmpgt_epi32(b, a); }
KERNSMITH_INLINE MaskI32 Equal(VecI32 a, VecI32 b) { return _mm256_cmpeq_epi32(a, b); }
KERNSMITH_INLINE VecI32 Select(MaskI32 mask, VecI32 yes, VecI32 no) {
  return _mm256_blendv_epi8(no, yes, mask);
}

KERNSMITH_INLINE int32_t ReduceAdd(VecI32 v) {
  __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
  sum = _mm_add_epi32(sum, _mm_unpackhi_epi64(sum, sum));
  return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32(sum, 1)));
}

KERNSMITH_INLINE VecF32 ToFloat(VecI32 v) { return _mm256_cvtepi32_ps(v); }
KERNSMITH_INLINE VecI32 RoundToInt(VecF32 v) { return _mm256_cvtps_epi32(v); }
KERNSMITH_INLINE VecI32 TruncateToInt(VecF32 v) { return _mm256_cvttps_epi32(v); }
KERNSMITH_INLINE VecI32 BitsOf(VecF32 v) { return _mm256_castps_si256(v); }
KERNSMITH_INLINE VecF32 FloatFromBits(VecI32 bits) { return _mm256_castsi256_ps(bits); }

KERNSMITH_INLINE VecBytes SplatBytes(int value) {
  return _mm256_set1_epi8(static_cast<char>(value));
}
KERNSMITH_INLINE VecBytes XorBytes(VecBytes a, VecBytes b) { return Xor(a, b); }

template <typename T>
KERNSMITH_INLINE VecBytes MinBytes(VecBytes a, VecBytes b) {
  return kIsSigned<T> ? _mm256_min_epi8(a, b) : _mm256_min_epu8(a, b);
}

template <typename T>
KERNSMITH_INLINE VecBytes MaxBytes(VecBytes a, VecBytes b) {
  return kIsSigned<T> ? _mm256_max_epi8(a, b) : _mm256_max_epu8(a, b);
}

template <typename T>
KERNSMITH_INLINE VecBytes Narrow(VecI32 v0, VecI32 v1, VecI32 v2, VecI32 v3) {
  const VecI32 low = _mm256_packs_epi32(v0, v1);
  const VecI32 high = _mm256_packs_epi32(v2, v3);
  const VecBytes bytes =
      kIsSigned<T> ? _mm256_packs_epi16(low, high) : _mm256_packus_epi16(low, high);
  // The packs work within 128-bit halves.
  return _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

template <typename T>
KERNSMITH_INLINE VecI32 WidenWord(uint64_t word) {
  const __m128i bytes = _mm_cvtsi64_si128(static_cast<int64_t>(word));
  return kIsSigned<T> ? _mm256_cvtepi8_epi32(bytes) : _mm256_cvtepu8_epi32(bytes);
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWiden(const T* source) {
  return WidenWord<T>(LoadUnaligned<uint64_t>(source));
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWidenPartial(const T* source, size_t count) {
  return WidenWord<T>(LoadUpTo8Bytes(source, count));
}

template <typename T>
KERNSMITH_INLINE uint64_t NarrowToWord(VecI32 v) {
  const __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
  return static_cast<uint64_t>(_mm_cvtsi128_si64(kIsSigned<T> ? _mm_packs_epi16(words, words)
                                                              : _mm_packus_epi16(words, words)));
}

template <typename T>
KERNSMITH_INLINE void StoreNarrow(T* target, VecI32 v) {
  StoreUnaligned(target, NarrowToWord<T>(v));
}

template <typename T>
KERNSMITH_INLINE void StoreNarrowPartial(T* target, VecI32 v, size_t count) {
  StoreUpTo8Bytes(target, NarrowToWord<T>(v), count);
}

}  // namespace kernsmith::simd
