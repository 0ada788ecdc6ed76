// AArch64 instructions that stay in the order of their calls. See templates/common/in_order.j2.
#pragma once

#include <arm_neon.h>

#include <cstddef>

#include "src/simd/inline.h"

#if defined(__aarch64__)
namespace kernsmith::simd::in_order {

// The load of `value` stays here, and is not joined with another: a pair stalls an in-order core.
template <class Vector>
KERNSMITH_INLINE Vector Loaded(Vector value) {
  asm volatile("" : "+w"(value) : : "memory");
  return value;
}

// An index that all the rows share. The compiler would otherwise move a pointer for each.
KERNSMITH_INLINE size_t Shared(size_t index) {
  asm("" : "+r"(index));
  return index;
}

template <int kGroup>
KERNSMITH_INLINE void AddLaneProducts(float32x4_t& sums, float32x4_t groups, float32x4_t columns) {
  asm volatile("fmla %0.4s, %1.4s, %2.s[%3]" : "+w"(sums) : "w"(columns), "w"(groups), "i"(kGroup));
}

// `columns` is sixteen int8, whatever its type.
template <int kGroup, class Columns>
KERNSMITH_INLINE void AddLaneProducts(int32x4_t& sums, int8x16_t groups, Columns columns) {
  asm volatile("sdot %0.4s, %1.16b, %2.4b[%3]"
               : "+w"(sums)
               : "w"(columns), "w"(groups), "i"(kGroup));
}

// Makes the first halves of two rows one vector, and the second halves another.
KERNSMITH_INLINE void PairUp(int8x16_t upper, int8x16_t lower, int8x16_t (&pairs)[2]) {
  asm volatile("zip1 %0.2d, %2.2d, %3.2d\n\tzip2 %1.2d, %2.2d, %3.2d"
               : "=&w"(pairs[0]), "=w"(pairs[1])
               : "w"(upper), "w"(lower));
}

template <class Columns>
KERNSMITH_INLINE void AddPairProducts(int32x4_t& sums, int8x16_t pair, Columns columns) {
  asm volatile("smmla %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(pair), "w"(columns));
}

}  // namespace kernsmith::simd::in_order
#endif
