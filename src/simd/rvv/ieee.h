// IEEE minimum and maximum. src/simd/scalar/ieee.h describes the functions.
#pragma once

#include "src/simd/rvv/int.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 Minimum(VecF32 a, VecF32 b) { return __builtin_elementwise_minimum(a, b); }
KERNSMITH_INLINE VecF32 Maximum(VecF32 a, VecF32 b) { return __builtin_elementwise_maximum(a, b); }

}  // namespace kernsmith::simd
