// What the 8-bit row depthwise kernels need, on four int8. A vector of bytes is cut into kRows
// equal pieces, each from one image row, and its sums into four planes of int32 (see
// src/kernels/dwrows/qs8_dwrows.h). Every base offers:
//
//   LoadRows<kRows>(rows, step, offset)      piece i is at rows[i * step] + offset.
//   ShiftInRow<kRows>(v, source)             drops the first piece and loads a last one.
//   StoreRows<kRows>(rows, offset, v)        stores the pieces, the last first.
//   NarrowRectified(a, b, c, d)              NarrowInLanes, for a zero point at the bottom of the
//                                            whole range of the type that this base's kernels read.
//
// and those of these that its instructions suit:
//
//   SpreadQuads(a, b, c, d, plane)           one plane's bytes of four vectors, a channel a lane.
//   SpreadPairs(a, b, plane)                 the same of two vectors, widened to int16.
//   AddWideProducts(sums, a, weights, plane) adds one plane of a * weights, which are int16.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/scalar/int.h"
#include "src/simd/scalar/requantize.h"

namespace kernsmith::simd {

template <size_t kRows>
KERNSMITH_INLINE VecBytes LoadRows(const std::byte* const* rows, size_t /*step*/, size_t offset) {
  static_assert(kRows == 1);
  return LoadBytes(rows[0] + offset);
}

template <size_t kRows>
KERNSMITH_INLINE VecBytes ShiftInRow(VecBytes /*v*/, const std::byte* source) {
  return LoadBytes(source);
}

template <size_t kRows>
KERNSMITH_INLINE void StoreRows(std::byte* const* rows, size_t offset, VecBytes v) {
  StoreBytes(rows[0] + offset, v);
}

KERNSMITH_INLINE VecBytes NarrowRectified(VecI32 a, VecI32 b, VecI32 c, VecI32 d) {
  return XorBytes(Narrow<uint8_t>(a, b, c, d), SplatBytes(INT8_MIN));
}

KERNSMITH_INLINE VecBytes NarrowInLanes(VecI32 a, VecI32 b, VecI32 c, VecI32 d,
                                        const OutputRange& range) {
  return {{Narrow(a, range), Narrow(b, range), Narrow(c, range), Narrow(d, range)}};
}

KERNSMITH_INLINE VecI32 AddWideProducts(VecI32 sums, VecBytes a, const int16_t* weights,
                                        size_t plane) {
  return Add(sums, static_cast<int8_t>(a.lane[plane]) * LoadUnaligned<int16_t>(weights + plane));
}

}  // namespace kernsmith::simd
