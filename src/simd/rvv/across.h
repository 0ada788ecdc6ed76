// Operations across lanes. src/simd/common/across.h describes the functions.
#pragma once

#include "src/simd/rvv/int.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 MulHighRoundedLanes(VecI32 a, VecI32 b) {
  return ShiftedProduct<31, 1 << 30>(a, b);
}

KERNSMITH_INLINE VecI32 LookUp(const int32_t* table, VecI32 indices) {
  return VecI32{table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}

}  // namespace kernsmith::simd

#include "src/simd/common/across.h"
