// IEEE halves, held in memory as uint16_t. VecF16 is the type to compute in: floats, except with
// NEON's f16 arithmetic. Narrowing the f32 result of one operation on halves rounds correctly.
//
//   LoadHalves(p), StoreHalves(p, v) and their Partial forms   kHalfLanes halves, or `count`.
//   SplatHalf(x)     x in every lane, rounded only if VecF16 needs that.
//   RoundToHalf(v)   what storing and loading would give.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/scalar/float.h"
#include "src/simd/soft_half.h"

namespace kernsmith::simd {

using VecF16 = VecF32;
constexpr size_t kHalfLanes = kLanes;

KERNSMITH_INLINE VecF16 SplatHalf(float value) { return Splat(value); }

KERNSMITH_INLINE VecF16 LoadHalves(const uint16_t* source) {
  return HalfToFloat<float>(uint32_t{*source});
}
KERNSMITH_INLINE void StoreHalves(uint16_t* target, VecF16 v) {
  *target = static_cast<uint16_t>(FloatToHalf<uint32_t>(v));
}
KERNSMITH_INLINE VecF16 LoadHalvesPartial(const uint16_t* source, size_t count) {
  return count == 0 ? 0.0f : LoadHalves(source);
}
KERNSMITH_INLINE void StoreHalvesPartial(uint16_t* target, VecF16 v, size_t count) {
  if (count != 0) StoreHalves(target, v);
}
KERNSMITH_INLINE VecF16 RoundToHalf(VecF16 v) {
  return HalfToFloat<float>(FloatToHalf<uint32_t>(v));
}

}  // namespace kernsmith::simd
