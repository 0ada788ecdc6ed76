// Lanes that are narrower or wider than 32 bits, in the compiler's portable vectors. Each base's
// convert.h includes this, and adds FromHalves(Shorts) and ToHalves(VecF32).
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"
#include "src/simd/soft_half.h"

namespace kernsmith::simd {

// Each has kLanes elements.
using Shorts = int16_t __attribute__((vector_size(2 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Uints = uint32_t __attribute__((vector_size(4 * kLanes)));
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ulongs = uint64_t __attribute__((vector_size(8 * kLanes)));
using Doubles = double __attribute__((vector_size(8 * kLanes)));

template <typename To, typename From>
KERNSMITH_INLINE To BitCast(From v) {
  return __builtin_bit_cast(To, v);
}

KERNSMITH_INLINE Shorts LoadShorts(const int16_t* source) { return LoadUnaligned<Shorts>(source); }
KERNSMITH_INLINE void StoreShorts(int16_t* target, Shorts v) { StoreUnaligned(target, v); }

KERNSMITH_INLINE Shorts LoadShortsPartial(const int16_t* source, size_t count) {
  const VecBytes bytes = LoadBytesPartial(source, count * sizeof(int16_t));
  return LoadUnaligned<Shorts>(&bytes);
}
KERNSMITH_INLINE void StoreShortsPartial(int16_t* target, Shorts v, size_t count) {
  VecBytes bytes = SplatBytes(0);
  StoreUnaligned(&bytes, v);
  StoreBytesPartial(target, bytes, count * sizeof(int16_t));
}

// Extends the sign; keeps the low bits.
KERNSMITH_INLINE VecI32 FromShorts(Shorts v) {
  return BitCast<VecI32>(__builtin_convertvector(v, Ints));
}
KERNSMITH_INLINE Shorts ToShorts(VecI32 v) {
  return __builtin_convertvector(BitCast<Ints>(v), Shorts);
}

KERNSMITH_INLINE Doubles ToDoubles(VecF32 v) {
  return __builtin_convertvector(BitCast<Floats>(v), Doubles);
}
KERNSMITH_INLINE VecF32 FromDoubles(Doubles v) {
  return BitCast<VecF32>(__builtin_convertvector(v, Floats));
}

KERNSMITH_INLINE VecF32 FromHalvesByIntegers(Shorts halves) {
  return BitCast<VecF32>(HalfToFloat<Floats>(BitCast<Uints>(FromShorts(halves))));
}
KERNSMITH_INLINE Shorts ToHalvesByIntegers(VecF32 v) {
  return ToShorts(BitCast<VecI32>(FloatToHalf<Uints>(BitCast<Floats>(v))));
}

KERNSMITH_INLINE VecF32 FromBfloats(Shorts v) {
  return FloatFromBits(ShiftLeft(FromShorts(v), 16));
}

// Rounds to nearest-even. A NaN stays one, whichever bits of its payload are set.
KERNSMITH_INLINE Shorts ToBfloats(VecF32 v) {
  const VecI32 bits = BitsOf(Select(Equal(v, v), v, Splat(__builtin_nanf(""))));
  const VecI32 odd = And(ShiftRight(bits, 16), Splat(1));
  return ToShorts(ShiftRight(Add(Add(bits, odd), Splat(0x7FFF)), 16));
}

}  // namespace kernsmith::simd
