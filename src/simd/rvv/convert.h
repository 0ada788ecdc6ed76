// Conversions of halves, and those of src/simd/common/convert.h, on this base.
#pragma once

#include "src/simd/inline.h"
#include "src/simd/rvv/int.h"

// Builds on the headers above.
#include "src/simd/common/convert.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 FromHalves(Shorts halves) { return FromHalvesByIntegers(halves); }
KERNSMITH_INLINE Shorts ToHalves(VecF32 v) { return ToHalvesByIntegers(v); }

}  // namespace kernsmith::simd
