// Four IEEE halves. src/simd/scalar/half.h describes the functions.
#pragma once

#include <wasm_simd128.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/soft_half.h"
#include "src/simd/wasm/float.h"

namespace kernsmith::simd {

using VecF16 = VecF32;
constexpr size_t kHalfLanes = kLanes;

KERNSMITH_INLINE VecF16 SplatHalf(float value) { return Splat(value); }

using HalfBits = uint32_t __attribute__((vector_size(16)));

KERNSMITH_INLINE VecF16 WidenHalves(uint64_t halves) {
  const v128_t words = wasm_u32x4_extend_low_u16x8(wasm_u64x2_splat(halves));
  return HalfToFloat<VecF32>(__builtin_bit_cast(HalfBits, words));
}

KERNSMITH_INLINE uint64_t NarrowHalves(VecF16 v) {
  const auto words = __builtin_bit_cast(v128_t, FloatToHalf<HalfBits>(v));
  return wasm_u64x2_extract_lane(wasm_u16x8_narrow_i32x4(words, words), 0);
}

KERNSMITH_INLINE VecF16 LoadHalves(const uint16_t* source) {
  return WidenHalves(LoadUnaligned<uint64_t>(source));
}
KERNSMITH_INLINE void StoreHalves(uint16_t* target, VecF16 v) {
  StoreUnaligned(target, NarrowHalves(v));
}
KERNSMITH_INLINE VecF16 LoadHalvesPartial(const uint16_t* source, size_t count) {
  return WidenHalves(LoadUpTo8Bytes(source, 2 * count));
}
KERNSMITH_INLINE void StoreHalvesPartial(uint16_t* target, VecF16 v, size_t count) {
  StoreUpTo8Bytes(target, NarrowHalves(v), 2 * count);
}
KERNSMITH_INLINE VecF16 RoundToHalf(VecF16 v) { return WidenHalves(NarrowHalves(v)); }

}  // namespace kernsmith::simd
