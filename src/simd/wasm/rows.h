// Image rows in 16 int8, with SIMD128. src/simd/scalar/rows.h describes the functions.
#pragma once

#include <wasm_simd128.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/wasm/dot.h"
#include "src/simd/wasm/int.h"

namespace kernsmith::simd {

template <size_t kRows>
KERNSMITH_INLINE VecBytes LoadRows(const std::byte* const* rows, size_t step, size_t offset) {
  if constexpr (kRows == 1) return LoadBytes(rows[0] + offset);
  return wasm_v128_load64_lane(rows[step] + offset, wasm_v128_load64_zero(rows[0] + offset), 1);
}

template <size_t kRows>
KERNSMITH_INLINE VecBytes ShiftInRow(VecBytes v, const std::byte* source) {
  if constexpr (kRows == 1) return LoadBytes(source);
  return wasm_v128_load64_lane(source, wasm_i64x2_shuffle(v, v, 1, 1), 1);
}

template <size_t kRows>
KERNSMITH_INLINE void StoreRows(std::byte* const* rows, size_t offset, VecBytes v) {
  if constexpr (kRows == 1) {
    StoreBytes(rows[0] + offset, v);
  } else {
    wasm_v128_store64_lane(rows[1] + offset, v, 1);
    wasm_v128_store64_lane(rows[0] + offset, v, 0);
  }
}

KERNSMITH_INLINE VecBytes NarrowRectified(VecI32 a, VecI32 b, VecI32 c, VecI32 d) {
  return XorBytes(Narrow<uint8_t>(a, b, c, d), SplatBytes(INT8_MIN));
}

KERNSMITH_INLINE v128_t SpreadPairs(VecBytes a, VecBytes b, size_t plane) {
  const v128_t ab =
      plane < 2
          ? wasm_i8x16_shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
          : wasm_i8x16_shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  return plane % 2 == 0 ? wasm_i16x8_extend_low_i8x16(ab) : wasm_i16x8_extend_high_i8x16(ab);
}

}  // namespace kernsmith::simd
