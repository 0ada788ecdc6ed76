// Integers in a 128-bit x86 register. Needs SSE2, and uses SSE4.1 where the ISA has it.
// See docs/simd.md.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/sse/float.h"
#include "src/simd/sse/partial.h"

namespace kernsmith::simd {

using VecI32 = __m128i;
using MaskI32 = __m128i;
using VecBytes = __m128i;
constexpr size_t kByteLanes = 4 * kLanes;

KERNSMITH_INLINE VecBytes LoadBytes(const void* source) {
  return _mm_loadu_si128(static_cast<const __m128i*>(source));
}
KERNSMITH_INLINE void StoreBytes(void* target, VecBytes v) {
  _mm_storeu_si128(static_cast<__m128i*>(target), v);
}
KERNSMITH_INLINE VecBytes LoadBytesPartial(const void* source, size_t count) {
  return LoadUpTo16Bytes(source, count);
}
KERNSMITH_INLINE void StoreBytesPartial(void* target, VecBytes v, size_t count) {
  StoreUpTo16Bytes(target, v, count);
}

KERNSMITH_INLINE VecI32 Load(const int32_t* source) { return LoadBytes(source); }
KERNSMITH_INLINE void Store(int32_t* target, VecI32 v) { StoreBytes(target, v); }
KERNSMITH_INLINE VecI32 LoadPartial(const int32_t* source, size_t count) {
  return LoadBytesPartial(source, count * sizeof(int32_t));
}
KERNSMITH_INLINE void StorePartial(int32_t* target, VecI32 v, size_t count) {
  StoreBytesPartial(target, v, count * sizeof(int32_t));
}

KERNSMITH_INLINE VecI32 Splat(int32_t value) { return _mm_set1_epi32(value); }
KERNSMITH_INLINE VecI32 Add(VecI32 a, VecI32 b) { return _mm_add_epi32(a, b); }
KERNSMITH_INLINE VecI32 Sub(VecI32 a, VecI32 b) { return _mm_sub_epi32(a, b); }
KERNSMITH_INLINE VecI32 And(VecI32 a, VecI32 b) { return _mm_and_si128(a, b); }
KERNSMITH_INLINE VecI32 Or(VecI32 a, VecI32 b) { return _mm_or_si128(a, b); }
KERNSMITH_INLINE VecI32 Xor(VecI32 a, VecI32 b) { return _mm_xor_si128(a, b); }
KERNSMITH_INLINE VecI32 ShiftLeft(VecI32 v, int bits) {
  return _mm_sll_epi32(v, _mm_cvtsi32_si128(bits));
}
KERNSMITH_INLINE VecI32 ShiftRight(VecI32 v, int bits) {
  return _mm_sra_epi32(v, _mm_cvtsi32_si128(bits));
}
KERNSMITH_INLINE VecI32 ShiftRightLogical(VecI32 v, int bits) {
  return _mm_srl_epi32(v, _mm_cvtsi32_si128(bits));
}

KERNSMITH_INLINE MaskI32 Less(VecI32 a, VecI32 b) { return _mm_cmplt_epi32(a, b); }
KERNSMITH_INLINE MaskI32 Equal(VecI32 a, VecI32 b) { return _mm_cmpeq_epi32(a, b); }

KERNSMITH_INLINE int32_t ReduceAdd(VecI32 v) {
  v = Add(v, _mm_unpackhi_epi64(v, v));
  return _mm_cvtsi128_si32(Add(v, _mm_shuffle_epi32(v, 1)));
}

KERNSMITH_INLINE VecF32 ToFloat(VecI32 v) { return _mm_cvtepi32_ps(v); }
KERNSMITH_INLINE VecI32 RoundToInt(VecF32 v) { return _mm_cvtps_epi32(v); }
KERNSMITH_INLINE VecI32 TruncateToInt(VecF32 v) { return _mm_cvttps_epi32(v); }
KERNSMITH_INLINE VecI32 BitsOf(VecF32 v) { return _mm_castps_si128(v); }
KERNSMITH_INLINE VecF32 FloatFromBits(VecI32 bits) { return _mm_castsi128_ps(bits); }

KERNSMITH_INLINE VecBytes SplatBytes(int value) { return _mm_set1_epi8(static_cast<char>(value)); }
KERNSMITH_INLINE VecBytes XorBytes(VecBytes a, VecBytes b) { return Xor(a, b); }

#if defined(__SSE4_1__)

KERNSMITH_INLINE VecI32 Select(MaskI32 mask, VecI32 yes, VecI32 no) {
  return _mm_blendv_epi8(no, yes, mask);
}
KERNSMITH_INLINE VecI32 Mul(VecI32 a, VecI32 b) { return _mm_mullo_epi32(a, b); }
KERNSMITH_INLINE VecI32 Min(VecI32 a, VecI32 b) { return _mm_min_epi32(a, b); }
KERNSMITH_INLINE VecI32 Max(VecI32 a, VecI32 b) { return _mm_max_epi32(a, b); }

template <typename T>
KERNSMITH_INLINE VecBytes MinBytes(VecBytes a, VecBytes b) {
  return kIsSigned<T> ? _mm_min_epi8(a, b) : _mm_min_epu8(a, b);
}

template <typename T>
KERNSMITH_INLINE VecBytes MaxBytes(VecBytes a, VecBytes b) {
  return kIsSigned<T> ? _mm_max_epi8(a, b) : _mm_max_epu8(a, b);
}

template <typename T>
KERNSMITH_INLINE VecI32 WidenWord(uint32_t word) {
  const __m128i bytes = _mm_cvtsi32_si128(static_cast<int32_t>(word));
  return kIsSigned<T> ? _mm_cvtepi8_epi32(bytes) : _mm_cvtepu8_epi32(bytes);
}

#else

KERNSMITH_INLINE VecI32 Select(MaskI32 mask, VecI32 yes, VecI32 no) {
  return Or(And(mask, yes), _mm_andnot_si128(mask, no));
}

KERNSMITH_INLINE VecI32 Mul(VecI32 a, VecI32 b) {
  const __m128i even = _mm_mul_epu32(a, b);
  const __m128i odd = _mm_mul_epu32(_mm_srli_epi64(a, 32), _mm_srli_epi64(b, 32));
  return _mm_unpacklo_epi32(_mm_shuffle_epi32(even, _MM_SHUFFLE(0, 0, 2, 0)),
                            _mm_shuffle_epi32(odd, _MM_SHUFFLE(0, 0, 2, 0)));
}

KERNSMITH_INLINE VecI32 Min(VecI32 a, VecI32 b) { return Select(Less(a, b), a, b); }
KERNSMITH_INLINE VecI32 Max(VecI32 a, VecI32 b) { return Select(Less(a, b), b, a); }

// SSE2 orders only unsigned bytes. Flipping the sign bit maps the signed order onto that one.
template <typename T>
KERNSMITH_INLINE VecBytes MinBytes(VecBytes a, VecBytes b) {
  const VecBytes flip = SplatBytes(kIsSigned<T> ? 0x80 : 0);
  return Xor(_mm_min_epu8(Xor(a, flip), Xor(b, flip)), flip);
}

template <typename T>
KERNSMITH_INLINE VecBytes MaxBytes(VecBytes a, VecBytes b) {
  const VecBytes flip = SplatBytes(kIsSigned<T> ? 0x80 : 0);
  return Xor(_mm_max_epu8(Xor(a, flip), Xor(b, flip)), flip);
}

template <typename T>
KERNSMITH_INLINE VecI32 WidenWord(uint32_t word) {
  __m128i v = _mm_cvtsi32_si128(static_cast<int32_t>(word));
  v = _mm_unpacklo_epi8(v, v);
  v = _mm_unpacklo_epi16(v, v);
  return kIsSigned<T> ? ShiftRight(v, 24) : ShiftRightLogical(v, 24);
}

#endif

KERNSMITH_INLINE VecI32 Clamp(VecI32 v, VecI32 low, VecI32 high) { return Min(Max(v, low), high); }

template <typename T>
KERNSMITH_INLINE VecBytes Narrow(VecI32 v0, VecI32 v1, VecI32 v2, VecI32 v3) {
  const VecI32 low = _mm_packs_epi32(v0, v1);
  const VecI32 high = _mm_packs_epi32(v2, v3);
  return kIsSigned<T> ? _mm_packs_epi16(low, high) : _mm_packus_epi16(low, high);
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWiden(const T* source) {
  return WidenWord<T>(LoadUnaligned<uint32_t>(source));
}

template <typename T>
KERNSMITH_INLINE VecI32 LoadWidenPartial(const T* source, size_t count) {
  return WidenWord<T>(static_cast<uint32_t>(LoadUpTo8Bytes(source, count)));
}

template <typename T>
KERNSMITH_INLINE uint32_t NarrowToWord(VecI32 v) {
  return static_cast<uint32_t>(_mm_cvtsi128_si32(Narrow<T>(v, v, v, v)));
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
