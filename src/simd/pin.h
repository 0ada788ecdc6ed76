// Keeps the steps of an unrolled loop apart.
#pragma once

#include <cstddef>

#include "src/simd/inline.h"

namespace kernsmith::simd {

// Returns `value`, which on x86 and Armv7 is computed here, in the order of the calls. Left alone,
// compilers reorder a long step until it spills, or until its results queue up behind one another.
template <class Vector>
KERNSMITH_INLINE Vector InOrder(Vector value) {
#if defined(__x86_64__) && !defined(KERNSMITH_STAND_IN)
  if constexpr (requires { value.lanes; }) {
    value.lanes = InOrder(value.lanes);
  } else if constexpr (sizeof(Vector) >= 16) {
    asm volatile("" : "+v"(value));
  }
#elif defined(__arm__)
  if constexpr (sizeof(Vector) >= 16) asm volatile("" : "+w"(value) : : "memory");
#endif
  return value;
}

// Makes the compiler finish `sums` here. With few registers it otherwise starts the products of
// many steps at once, and spills them. Emits no instruction.
template <class Vector, size_t kCount>
KERNSMITH_INLINE void PinSums([[maybe_unused]] Vector (&sums)[kCount]) {
  if constexpr (sizeof(Vector) >= 16) {
#if defined(__arm__)
    KERNSMITH_UNROLL
    for (Vector& sum : sums) asm volatile("" : "+w"(sum) : : "memory");
#elif defined(__x86_64__) && !defined(KERNSMITH_STAND_IN)
    KERNSMITH_UNROLL
    for (Vector& sum : sums) asm("" : "+v"(sum));
#endif
  }
}

}  // namespace kernsmith::simd
