// Quantized rows times low-bit weights, with SIMD128. See src/simd/scalar/lowbit.h.
#pragma once

#include "src/simd/soft_half.h"
#include "src/simd/wasm/int.h"
// After the types that it uses.
#include "src/simd/common/lowbit.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 LoadHalfScales(const int8_t* source) {
  using Bits = uint32_t __attribute__((vector_size(16)));
  return HalfToFloat<VecF32>(__builtin_bit_cast(Bits, wasm_u32x4_load16x4(source)));
}

KERNSMITH_INLINE void StoreShorts(int16_t* target, VecI32 low, VecI32 high) {
  wasm_v128_store(target, wasm_i16x8_narrow_i32x4(low, high));
}

KERNSMITH_INLINE VecI32 LoadPairs(const int8_t* right) { return wasm_i16x8_load8x8(right); }

KERNSMITH_INLINE VecI32 AddPairProducts(VecI32 sums, VecI32 codes, VecI32 weights) {
  return wasm_i32x4_add(sums, wasm_i32x4_dot_i16x8(codes, weights));
}

#if defined(__wasm_relaxed_simd__)
struct ShortSums {
  v128_t lanes;
};

// Engines differ only on a weight of 128 or more.
KERNSMITH_INLINE ShortSums AddSmallProducts(ShortSums sums, VecI32 codes, VecI32 weights) {
  return {wasm_i16x8_add(sums.lanes, wasm_i16x8_relaxed_dot_i8x16_i7x16(codes, weights))};
}

KERNSMITH_INLINE VecI32 Widen(ShortSums sums) {
  return wasm_i32x4_extadd_pairwise_i16x8(sums.lanes);
}
#endif

}  // namespace kernsmith::simd
