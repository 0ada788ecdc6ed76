// Image rows in 16 int8. src/simd/scalar/rows.h describes the functions.
#pragma once

#include "src/simd/rvv/dot.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecBytes JoinRows(Lanes<uint8_t, 8> first, const std::byte* second) {
  return As<int32_t>(__builtin_shufflevector(first, LoadUnaligned<Lanes<uint8_t, 8>>(second), 0, 1,
                                             2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

KERNSMITH_INLINE Lanes<uint8_t, 8> SecondRow(VecBytes v) {
  return __builtin_shufflevector(As<uint8_t>(v), As<uint8_t>(v), 8, 9, 10, 11, 12, 13, 14, 15);
}

template <size_t kRows>
KERNSMITH_INLINE VecBytes LoadRows(const std::byte* const* rows, size_t step, size_t offset) {
  if constexpr (kRows == 1) return LoadBytes(rows[0] + offset);
  return JoinRows(LoadUnaligned<Lanes<uint8_t, 8>>(rows[0] + offset), rows[step] + offset);
}

template <size_t kRows>
KERNSMITH_INLINE VecBytes ShiftInRow(VecBytes v, const std::byte* source) {
  if constexpr (kRows == 1) return LoadBytes(source);
  return JoinRows(SecondRow(v), source);
}

template <size_t kRows>
KERNSMITH_INLINE void StoreRows(std::byte* const* rows, size_t offset, VecBytes v) {
  if constexpr (kRows == 1) {
    StoreBytes(rows[0] + offset, v);
  } else {
    StoreUnaligned(rows[1] + offset, SecondRow(v));
    StoreUnaligned(rows[0] + offset, __builtin_shufflevector(v, v, 0, 1));
  }
}

KERNSMITH_INLINE VecBytes NarrowRectified(VecI32 a, VecI32 b, VecI32 c, VecI32 d) {
  return XorBytes(Narrow<uint8_t>(a, b, c, d), SplatBytes(INT8_MIN));
}

KERNSMITH_INLINE VecI32 AddWideProducts(VecI32 sums, VecBytes a, const int16_t* weights,
                                        size_t plane) {
  return Add(sums, Convert<int32_t>(QuarterOf<int8_t>(a, plane)) *
                       Convert<int32_t>(LoadColumns(weights + plane * kLanes)));
}

}  // namespace kernsmith::simd
