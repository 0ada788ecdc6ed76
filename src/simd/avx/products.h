// What matrix multiplication needs of this base. See src/simd/common/products.h.
#pragma once

#include "src/simd/avx/dot.h"
#include "src/simd/avx/half.h"
#include "src/simd/avx/int.h"

#define KERNSMITH_CONVERTS_HALVES
namespace kernsmith::simd {
KERNSMITH_INLINE VecF32 LoadHalvesAsFloats(const uint16_t* source) { return LoadHalves(source); }
KERNSMITH_INLINE void StoreFloatsAsHalves(uint16_t* target, VecF32 v) { StoreHalves(target, v); }
}  // namespace kernsmith::simd

// Builds on all of the above.
#include "src/simd/common/products.h"
