// The square root, and the functions of src/simd/common/math.h on this base.
#pragma once

#include <arm_neon.h>

#include "src/simd/inline.h"
#include "src/simd/neon/int.h"

// Builds on the headers above.
#include "src/simd/common/math.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 Sqrt(VecF32 v) {
#if defined(__aarch64__)
  return vsqrtq_f32(v);
#else
  // Armv7 NEON only estimates roots; the scalar unit rounds correctly.
  return VecF32{__builtin_sqrtf(v[0]), __builtin_sqrtf(v[1]), __builtin_sqrtf(v[2]),
                __builtin_sqrtf(v[3])};
#endif
}

}  // namespace kernsmith::simd
