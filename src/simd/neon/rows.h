// Image rows in 16 int8, with NEON. src/simd/scalar/rows.h describes the functions.
#pragma once

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/neon/dot.h"
#include "src/simd/neon/int.h"

namespace kernsmith::simd {

KERNSMITH_INLINE uint8x8_t LoadHalfRow(const std::byte* source) {
  return vld1_u8(reinterpret_cast<const uint8_t*>(source));
}

template <size_t kRows>
KERNSMITH_INLINE VecBytes LoadRows(const std::byte* const* rows, size_t step, size_t offset) {
  if constexpr (kRows == 1) return LoadBytes(rows[0] + offset);
  return vcombine_u8(LoadHalfRow(rows[0] + offset), LoadHalfRow(rows[step] + offset));
}

template <size_t kRows>
KERNSMITH_INLINE VecBytes ShiftInRow(VecBytes v, const std::byte* source) {
  if constexpr (kRows == 1) return LoadBytes(source);
  return vcombine_u8(vget_high_u8(v), LoadHalfRow(source));
}

template <size_t kRows>
KERNSMITH_INLINE void StoreRows(std::byte* const* rows, size_t offset, VecBytes v) {
  if constexpr (kRows == 1) {
    StoreBytes(rows[0] + offset, v);
  } else {
    vst1_u8(reinterpret_cast<uint8_t*>(rows[1] + offset), vget_high_u8(v));
    vst1_u8(reinterpret_cast<uint8_t*>(rows[0] + offset), vget_low_u8(v));
  }
}

KERNSMITH_INLINE VecBytes NarrowRectified(VecI32 a, VecI32 b, VecI32 c, VecI32 d) {
  return XorBytes(Narrow<uint8_t>(a, b, c, d), SplatBytes(INT8_MIN));
}

KERNSMITH_INLINE int8x16_t SpreadQuads(VecBytes a, VecBytes b, VecBytes c, VecBytes d,
                                       size_t plane) {
  const uint16x8_t ab = vreinterpretq_u16_u8(vzipq_u8(a, b).val[plane / 2]);
  const uint16x8_t cd = vreinterpretq_u16_u8(vzipq_u8(c, d).val[plane / 2]);
  return vreinterpretq_s8_u16(vzipq_u16(ab, cd).val[plane % 2]);
}

// Two planes share one widening and one load, and AArch64 multiplies the high halves in place.
KERNSMITH_INLINE VecI32 AddWideProducts(VecI32 sums, VecBytes a, const int16_t* weights,
                                        size_t plane) {
  const int8x16_t codes = vreinterpretq_s8_u8(a);
  const int16x8_t x = vmovl_s8(plane < 2 ? vget_low_s8(codes) : vget_high_s8(codes));
  const int16x8_t w = vld1q_s16(weights + plane / 2 * 8);
  return plane % 2 == 0 ? vmlal_s16(sums, vget_low_s16(x), vget_low_s16(w))
                        : vmlal_s16(sums, vget_high_s16(x), vget_high_s16(w));
}

}  // namespace kernsmith::simd
