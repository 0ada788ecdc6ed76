// Eight IEEE halves. Needs F16C. src/simd/scalar/half.h describes the functions.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/avx/float.h"
#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/sse/partial.h"

namespace kernsmith::simd {

using VecF16 = VecF32;
constexpr size_t kHalfLanes = kLanes;

KERNSMITH_INLINE VecF16 SplatHalf(float value) { return Splat(value); }

KERNSMITH_INLINE VecF16 WidenHalves(__m128i halves) { return _mm256_cvtph_ps(halves); }
KERNSMITH_INLINE __m128i NarrowHalves(VecF16 v) {
  return _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT);
}

KERNSMITH_INLINE VecF16 LoadHalves(const uint16_t* source) {
  return WidenHalves(LoadUnaligned<__m128i>(source));
}
KERNSMITH_INLINE void StoreHalves(uint16_t* target, VecF16 v) {
  StoreUnaligned(target, NarrowHalves(v));
}
KERNSMITH_INLINE VecF16 LoadHalvesPartial(const uint16_t* source, size_t count) {
  return WidenHalves(LoadUpTo16Bytes(source, 2 * count));
}
KERNSMITH_INLINE void StoreHalvesPartial(uint16_t* target, VecF16 v, size_t count) {
  StoreUpTo16Bytes(target, NarrowHalves(v), 2 * count);
}
KERNSMITH_INLINE VecF16 RoundToHalf(VecF16 v) { return WidenHalves(NarrowHalves(v)); }

}  // namespace kernsmith::simd
