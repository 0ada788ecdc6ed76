// Partial access to a 128-bit x86 register, which the 256-bit wrappers also build on. It avoids
// vmaskmov, whose stores are slow on AMD processors.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

// Returns `count` <= 4 floats, then zeros. Needs only SSE.
KERNSMITH_INLINE __m128 LoadUpTo4Floats(const float* source, size_t count) {
  if (count == 4) return _mm_loadu_ps(source);
  if (count < 2) return count == 0 ? _mm_setzero_ps() : _mm_load_ss(source);
  const __m128 pair = _mm_setr_ps(source[0], source[1], 0.0f, 0.0f);
  return count == 2 ? pair : _mm_movelh_ps(pair, _mm_load_ss(source + 2));
}

KERNSMITH_INLINE void StoreUpTo4Floats(float* target, __m128 v, size_t count) {
  if (count == 4) {
    _mm_storeu_ps(target, v);
    return;
  }
  if ((count & 2) != 0) {
    __builtin_memcpy(target, &v, 2 * sizeof(float));
    v = _mm_movehl_ps(v, v);
    target += 2;
  }
  if ((count & 1) != 0) _mm_store_ss(target, v);
}

// Returns `count` <= 16 bytes, then zeros. Needs SSE2.
KERNSMITH_INLINE __m128i LoadUpTo16Bytes(const void* source, size_t count) {
  if (count < 8) return _mm_cvtsi64_si128(static_cast<int64_t>(LoadUpTo8Bytes(source, count)));
  const uint64_t high = LoadUpTo8Bytes(static_cast<const uint8_t*>(source) + 8, count - 8);
  return _mm_set_epi64x(static_cast<int64_t>(high), LoadUnaligned<int64_t>(source));
}

KERNSMITH_INLINE void StoreUpTo16Bytes(void* target, __m128i v, size_t count) {
  auto* bytes = static_cast<uint8_t*>(target);
  if (count >= 8) {
    StoreUnaligned<int64_t>(bytes, _mm_cvtsi128_si64(v));
    v = _mm_unpackhi_epi64(v, v);
    bytes += 8;
    count -= 8;
  }
  StoreUpTo8Bytes(bytes, static_cast<uint64_t>(_mm_cvtsi128_si64(v)), count);
}

}  // namespace kernsmith::simd
