// The square root, and the functions of src/simd/common/math.h on this base.
#pragma once

#include <wasm_simd128.h>

#include "src/simd/inline.h"
#include "src/simd/wasm/int.h"

// Builds on the headers above.
#include "src/simd/common/math.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 Sqrt(VecF32 v) { return FloatFromBits(wasm_f32x4_sqrt(BitsOf(v))); }

}  // namespace kernsmith::simd
