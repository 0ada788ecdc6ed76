// Quantized rows times low-bit weights. See src/simd/scalar/lowbit.h.
#pragma once

#include "src/simd/rvv/int.h"
#include "src/simd/soft_half.h"
// After the types that it uses.
#include "src/simd/common/lowbit.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 LoadHalfScales(const int8_t* source) {
  return HalfToFloat<VecF32>(Convert<uint32_t>(LoadUnaligned<Lanes<uint16_t>>(source)));
}

KERNSMITH_INLINE void StoreShorts(int16_t* target, VecI32 low, VecI32 high) {
  StoreUnaligned(target, Convert<int16_t>(low));
  StoreUnaligned(target + kLanes, Convert<int16_t>(high));
}

KERNSMITH_INLINE VecI32 LoadPairs(const int8_t* right) {
  return As<int32_t>(Convert<int16_t>(LoadUnaligned<Lanes<int8_t, 2 * kLanes>>(right)));
}

// Two widening multiply-adds, on the halves of each lane.
KERNSMITH_INLINE VecI32 AddPairProducts(VecI32 sums, VecI32 codes, VecI32 weights) {
  const auto low = [](VecI32 pairs) { return Convert<int32_t>(Convert<int16_t>(pairs)); };
  return Add(Add(sums, low(codes) * low(weights)), (codes >> 16) * (weights >> 16));
}

}  // namespace kernsmith::simd
