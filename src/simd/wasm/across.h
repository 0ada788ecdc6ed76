// Operations across lanes. src/simd/common/across.h describes the functions.
#pragma once

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/wasm/int.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 MulHighRoundedLanes(VecI32 a, VecI32 b) {
  const v128_t half = wasm_i64x2_splat(int64_t{1} << 30);
  const v128_t low = wasm_i64x2_add(wasm_i64x2_extmul_low_i32x4(a, b), half);
  const v128_t high = wasm_i64x2_add(wasm_i64x2_extmul_high_i32x4(a, b), half);
  return wasm_i32x4_shuffle(wasm_u64x2_shr(low, 31), wasm_u64x2_shr(high, 31), 0, 2, 4, 6);
}

KERNSMITH_INLINE VecI32 LookUp(const int32_t* table, VecI32 indices) {
  return VecI32{table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}

}  // namespace kernsmith::simd

#include "src/simd/common/across.h"
