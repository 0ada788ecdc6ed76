// Operations across lanes. src/simd/common/across.h describes the functions.
#pragma once

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/neon/int.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 MulHighRoundedLanes(VecI32 a, VecI32 b) { return vqrdmulhq_s32(a, b); }

KERNSMITH_INLINE VecI32 LookUp(const int32_t* table, VecI32 indices) {
  return VecI32{table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}

}  // namespace kernsmith::simd

#include "src/simd/common/across.h"
