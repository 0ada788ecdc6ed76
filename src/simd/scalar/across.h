// Operations across lanes. src/simd/common/across.h describes the functions.
#pragma once

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/scalar/int.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecI32 MulHighRoundedLanes(VecI32 a, VecI32 b) {
  return static_cast<int32_t>((int64_t{a} * b + (int64_t{1} << 30)) >> 31);
}

KERNSMITH_INLINE VecI32 LookUp(const int32_t* table, VecI32 indices) { return table[indices]; }

}  // namespace kernsmith::simd

#include "src/simd/common/across.h"
