// What it takes to add up bytes and rescale their sums.
#pragma once

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/wasm/int.h"

namespace kernsmith::simd {

// Bytes 1 and 3 of each lane, as its two 16-bit halves.
KERNSMITH_INLINE VecI32 OddBytes(VecI32 v) { return wasm_u16x8_shr(v, 8); }

// a * b / 2^31 with ties up, where b is not negative.
KERNSMITH_INLINE VecI32 MulHighRounded(VecI32 a, int32_t b) {
  const v128_t half = wasm_i64x2_splat(int64_t{1} << 30);
  const v128_t low = wasm_i64x2_add(wasm_i64x2_extmul_low_i32x4(a, Splat(b)), half);
  const v128_t high = wasm_i64x2_add(wasm_i64x2_extmul_high_i32x4(a, Splat(b)), half);
  return wasm_i32x4_shuffle(wasm_u64x2_shr(low, 31), wasm_u64x2_shr(high, 31), 0, 2, 4, 6);
}

}  // namespace kernsmith::simd
