// Products of 8-bit codes and their 32-bit sums, in WebAssembly SIMD registers.
// See docs/families/dwconv.md.
#pragma once

#include <wasm_simd128.h>

#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/wasm/int.h"

namespace kernsmith::simd {

using VecI16 = v128_t;

KERNSMITH_INLINE VecI16 LoadAligned(const int16_t* source) { return wasm_v128_load(source); }
KERNSMITH_INLINE VecI16 LoadWiden16(const int8_t* source) { return wasm_i16x8_load8x8(source); }

KERNSMITH_INLINE VecI16 Mul16(VecI16 a, VecI16 b) { return wasm_i16x8_mul(a, b); }
KERNSMITH_INLINE VecI16 MulAdd16(VecI16 a, VecI16 b, VecI16 c) {
  return wasm_i16x8_add(Mul16(a, b), c);
}

KERNSMITH_INLINE void AddWidened(VecI16 v, VecI32& low, VecI32& high) {
  low = Add(low, wasm_i32x4_extend_low_i16x8(v));
  high = Add(high, wasm_i32x4_extend_high_i16x8(v));
}

KERNSMITH_INLINE void MulAddWidened(VecI16 a, VecI16 b, VecI32& low, VecI32& high) {
  AddWidened(Mul16(a, b), low, high);
}

KERNSMITH_INLINE void LoadPairs(const int8_t* even, const int8_t* odd, VecI16& low, VecI16& high) {
  const VecI16 a = LoadWiden16(even);
  const VecI16 b = LoadWiden16(odd);
  low = wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
  high = wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
}

KERNSMITH_INLINE VecI32 MulAddPairs(VecI16 a, VecI16 b, VecI32 c) {
  return Add(wasm_i32x4_dot_i16x8(a, b), c);
}

}  // namespace kernsmith::simd
