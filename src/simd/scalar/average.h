// What it takes to add up bytes and rescale their sums.
#pragma once

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/scalar/int.h"

namespace kernsmith::simd {

// Bytes 1 and 3 of each lane, as its two 16-bit halves.
KERNSMITH_INLINE VecI32 OddBytes(VecI32 v) { return (v >> 8) & 0x00FF00FF; }

// a * b / 2^31 with ties up, where b is not negative.
KERNSMITH_INLINE VecI32 MulHighRounded(VecI32 a, int32_t b) {
  return static_cast<int32_t>((int64_t{a} * b + (int64_t{1} << 30)) >> 31);
}

}  // namespace kernsmith::simd
