// Table lookups. src/simd/avx/gather.h describes the functions.
#pragma once

#include <wasm_simd128.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/wasm/int.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 Gather(const int32_t* table, VecI32 indices) {
  return VecI32{table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}

KERNSMITH_INLINE void StoreInt16(uint16_t* target, VecI32 v, size_t count) {
  const uint64_t words = wasm_u64x2_extract_lane(wasm_i16x8_narrow_i32x4(v, v), 0);
  if (count == kLanes) return StoreUnaligned(target, words);
  StoreUpTo8Bytes(target, words, 2 * count);
}

}  // namespace kernsmith::simd
