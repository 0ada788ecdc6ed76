// The inner step of a matrix product, one column at a time. A group is the adjacent elements of a
// row that one instruction multiplies into one 32-bit lane. Every base offers:
//
//   Sums<T>                      the vector of int32_t or float sums.
//   LoadColumns(right)           one group of each of a vector's columns, or a vector of sums.
//   BroadcastGroup(left)         one group of a row, for every lane.
//   AddProducts(sums, group, columns)   integer sums wrap.
//
// Where broadcasting from memory costs an instruction, int8 rows are better read 8 at a time:
//
//   LoadGroups(left, groups)     fills a RowGroups<T>, for columns of type T.
//   AddLaneProducts<g>(sums, groups, columns)   uses group g of them.
//
// AVX-512 also has split sums, with two lanes a column: see src/simd/avx512/dot.h.
#pragma once

#include <cstdint>

#include "src/simd/inline.h"

namespace kernsmith::simd::inline v32 {

template <typename T>
using Sums = T;

template <typename T>
KERNSMITH_INLINE T LoadColumns(const T* right) {
  return *right;
}

template <typename T>
KERNSMITH_INLINE T BroadcastGroup(const T* left) {
  return *left;
}

KERNSMITH_INLINE float AddProducts(float sum, float left, float right) {
  return sum + left * right;
}

KERNSMITH_INLINE int32_t AddProducts(int32_t sum, int32_t left, int32_t right) {
  return static_cast<int32_t>(static_cast<uint32_t>(sum) + static_cast<uint32_t>(left * right));
}

}  // namespace kernsmith::simd::inline v32
