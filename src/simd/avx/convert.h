// Conversions of halves, and those of src/simd/common/convert.h, on this base.
#pragma once

#include "src/simd/avx/half.h"
#include "src/simd/avx/int.h"
#include "src/simd/inline.h"

// Builds on the headers above.
#include "src/simd/common/convert.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 FromHalves(Shorts halves) { return WidenHalves(BitCast<__m128i>(halves)); }
KERNSMITH_INLINE Shorts ToHalves(VecF32 v) { return BitCast<Shorts>(NarrowHalves(v)); }

}  // namespace kernsmith::simd
