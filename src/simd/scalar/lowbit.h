// Quantized rows times low-bit weights. A lane is a column, and a group the adjacent elements that
// one instruction multiplies into it. Besides src/simd/common/lowbit.h, every base offers:
//
//   LoadHalfScales(p)            kLanes finite float16 as floats.
//   StoreShorts(p, low, high)    two VecI32 whose lanes fit int16.
//
// and those of these that it has instructions for. Each adds the products of a row's group and a
// vector of weights to its first argument:
//
//   AddProduct           one int8 by one weight.
//   AddPairProducts      two int16 by two int16, which LoadPairs(p) widens from int8.
//   AddQuadProducts      four uint8 by four int8.
//   AddSmallProducts     four int8 by four unsigned weights below 16, into a VecI32 or into
//                        ShortSums, which hold eight such groups. Widen(sums) gives their VecI32.
#pragma once

#include "src/simd/scalar/int.h"
#include "src/simd/soft_half.h"
// After the types that it uses.
#include "src/simd/common/lowbit.h"

namespace kernsmith::simd {

KERNSMITH_INLINE VecF32 LoadHalfScales(const int8_t* source) {
  return HalfToFloat<float>(uint32_t{LoadUnaligned<uint16_t>(source)});
}

KERNSMITH_INLINE void StoreShorts(int16_t* target, VecI32 low, VecI32 high) {
  target[0] = static_cast<int16_t>(low);
  target[1] = static_cast<int16_t>(high);
}

KERNSMITH_INLINE VecI32 AddProduct(VecI32 sum, VecI32 code, VecI32 weight) {
  return Add(sum, code * weight);
}

}  // namespace kernsmith::simd
