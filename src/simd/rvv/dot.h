// The inner step of a matrix product, 4 columns a vector. See src/simd/scalar/dot.h.
#pragma once

#include "src/simd/rvv/int.h"

namespace kernsmith::simd {

template <typename T>
using Sums = Lanes<T>;

template <typename T>
KERNSMITH_INLINE Lanes<T> LoadColumns(const T* right) {
  return LoadElements<Lanes<T>>(right);
}

// A row's element stays in a scalar register, which the multiply-adds read.
template <typename T>
KERNSMITH_INLINE T BroadcastGroup(const T* left) {
  return *left;
}

KERNSMITH_INLINE VecF32 AddProducts(VecF32 sums, float left, VecF32 columns) {
  return MulAdd(Splat(left), columns, sums);
}

KERNSMITH_INLINE VecI32 AddProducts(VecI32 sums, int16_t left, Lanes<int16_t> columns) {
  return Add(sums, Convert<int32_t>(Lanes<int16_t>{} + left) * Convert<int32_t>(columns));
}

}  // namespace kernsmith::simd
