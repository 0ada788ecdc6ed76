// The square root, and the functions of src/simd/common/math.h on this base.
#pragma once

#include "src/simd/inline.h"
#include "src/simd/rvv/int.h"

// Builds on the headers above.
#include "src/simd/common/math.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 Sqrt(VecF32 v) { return __builtin_elementwise_sqrt(v); }

}  // namespace kernsmith::simd
