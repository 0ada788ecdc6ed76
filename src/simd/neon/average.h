// What it takes to add up bytes and rescale their sums.
#pragma once

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/neon/int.h"

namespace kernsmith::simd {

// Bytes 1 and 3 of each lane, as its two 16-bit halves.
KERNSMITH_INLINE VecI32 OddBytes(VecI32 v) {
  return vreinterpretq_s32_u16(vshrq_n_u16(vreinterpretq_u16_s32(v), 8));
}

// a * b / 2^31 with ties up, where b is not negative.
KERNSMITH_INLINE VecI32 MulHighRounded(VecI32 a, int32_t b) { return vqrdmulhq_n_s32(a, b); }

}  // namespace kernsmith::simd
