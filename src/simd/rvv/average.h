// What it takes to add up bytes and rescale their sums. See src/simd/scalar/average.h.
#pragma once

#include "src/simd/rvv/int.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 OddBytes(VecI32 v) { return As<int32_t>(As<uint16_t>(v) >> 8); }

KERNSMITH_INLINE VecI32 MulHighRounded(VecI32 a, int32_t b) {
  return ShiftedProduct<31, 1 << 30>(a, Splat(b));
}

}  // namespace kernsmith::simd
