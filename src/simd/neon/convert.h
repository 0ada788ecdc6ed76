// Conversions of halves, and those of src/simd/common/convert.h, on this base.
#pragma once

#include "src/simd/inline.h"
#include "src/simd/neon/int.h"

// Builds on the headers above.
#include "src/simd/common/convert.h"

namespace kernsmith::simd {

#if defined(__aarch64__)
KERNSMITH_INLINE VecF32 FromHalves(Shorts halves) {
  return vcvt_f32_f16(BitCast<float16x4_t>(halves));
}
KERNSMITH_INLINE Shorts ToHalves(VecF32 v) { return BitCast<Shorts>(vcvt_f16_f32(v)); }
#else
KERNSMITH_INLINE VecF32 FromHalves(Shorts halves) { return FromHalvesByIntegers(halves); }
KERNSMITH_INLINE Shorts ToHalves(VecF32 v) { return ToHalvesByIntegers(v); }
#endif

}  // namespace kernsmith::simd
