// IEEE 754 operations whose special cases are the same on every base.
//
//   Minimum(a, b), Maximum(a, b)   NaN if either is NaN; -0 is below +0.
//   RoundNearestEven(v), RoundDown(v), RoundUp(v), RoundTowardZero(v)
//       one instruction, on the vector ISAs that have it: SSE4.1, AVX, Armv8 and WebAssembly.
#pragma once

#include "src/simd/inline.h"
#include "src/simd/scalar/int.h"

namespace kernsmith::simd {

// Equal operands differ at most in the sign of a zero. The sum of unordered ones is NaN.
KERNSMITH_INLINE VecF32 Minimum(VecF32 a, VecF32 b) {
  if (a == b) return FloatFromBits(BitsOf(a) | BitsOf(b));
  return __builtin_isunordered(a, b) != 0 ? a + b : Min(a, b);
}

KERNSMITH_INLINE VecF32 Maximum(VecF32 a, VecF32 b) {
  if (a == b) return FloatFromBits(BitsOf(a) & BitsOf(b));
  return __builtin_isunordered(a, b) != 0 ? a + b : Max(a, b);
}

}  // namespace kernsmith::simd
