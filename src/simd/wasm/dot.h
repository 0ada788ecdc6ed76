// The inner step of a matrix product, 4 columns a vector, with SIMD128. See src/simd/scalar/dot.h.
#pragma once

#include <wasm_simd128.h>

#include <cstdint>

#include "src/simd/inline.h"

namespace kernsmith::simd::inline v128 {

template <typename T>
using Sums = v128_t;

// v128_t does not say what its lanes are, so floats travel in this. Integers go two int16 a lane.
struct FloatLanes {
  v128_t lanes;
};

template <typename T>
KERNSMITH_INLINE v128_t LoadColumns(const T* right) {
  return wasm_v128_load(right);
}

KERNSMITH_INLINE FloatLanes BroadcastGroup(const float* left) {
  return {wasm_v128_load32_splat(left)};
}
KERNSMITH_INLINE v128_t BroadcastGroup(const int16_t* left) { return wasm_v128_load32_splat(left); }

KERNSMITH_INLINE v128_t AddProducts(v128_t sums, FloatLanes group, v128_t columns) {
  return wasm_f32x4_add(sums, wasm_f32x4_mul(group.lanes, columns));
}

KERNSMITH_INLINE v128_t AddProducts(v128_t sums, v128_t group, v128_t columns) {
  return wasm_i32x4_add(sums, wasm_i32x4_dot_i16x8(group, columns));
}

template <typename T>
using RowGroups = v128_t;

KERNSMITH_INLINE void LoadGroups(const int8_t* left, v128_t& groups) {
  groups = wasm_i16x8_load8x8(left);
}

template <int kGroup>
KERNSMITH_INLINE v128_t AddLaneProducts(v128_t sums, v128_t groups, v128_t columns) {
  return AddProducts(sums, wasm_i32x4_shuffle(groups, groups, kGroup, kGroup, kGroup, kGroup),
                     columns);
}

}  // namespace kernsmith::simd::inline v128
