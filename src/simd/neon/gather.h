// Table lookups. src/simd/avx/gather.h describes the functions.
#pragma once

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/neon/int.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 Gather(const int32_t* table, VecI32 indices) {
  return VecI32{table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}

KERNSMITH_INLINE void StoreInt16(uint16_t* target, VecI32 v, size_t count) {
  const uint64_t words = vget_lane_u64(vreinterpret_u64_s16(vqmovn_s32(v)), 0);
  if (count == kLanes) return StoreUnaligned(target, words);
  StoreUpTo8Bytes(target, words, 2 * count);
}

}  // namespace kernsmith::simd
