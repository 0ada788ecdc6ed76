// Conversions of halves, and those of src/simd/common/convert.h, on this base.
#pragma once

#include "src/simd/avx512/half.h"
#include "src/simd/avx512/int.h"
#include "src/simd/inline.h"

// Builds on the headers above.
#include "src/simd/common/convert.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 FromHalves(Shorts halves) { return WidenHalves(BitCast<__m256i>(halves)); }
KERNSMITH_INLINE Shorts ToHalves(VecF32 v) { return BitCast<Shorts>(NarrowHalves(v)); }

}  // namespace kernsmith::simd
