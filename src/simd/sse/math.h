// The square root, and the functions of src/simd/common/math.h on this base.
#pragma once

#include <immintrin.h>

#include "src/simd/inline.h"
#include "src/simd/sse/int.h"

// Builds on the headers above.
#include "src/simd/common/math.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 Sqrt(VecF32 v) { return _mm_sqrt_ps(v); }

}  // namespace kernsmith::simd
