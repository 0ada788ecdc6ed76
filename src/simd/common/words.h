// 16-bit lanes that wrap, on every base. They take C++'s operators.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"

namespace kernsmith::simd {

constexpr size_t kWordLanes = 2 * kLanes;
using VecWords [[gnu::vector_size(kWordLanes * sizeof(uint16_t))]] = uint16_t;

// Zero-extends kWordLanes bytes.
KERNSMITH_INLINE VecWords LoadBytesAsWords(const uint8_t* source) {
  using Bytes [[gnu::vector_size(kWordLanes)]] = uint8_t;
  Bytes bytes;
  __builtin_memcpy(&bytes, source, sizeof(bytes));
  return __builtin_convertvector(bytes, VecWords);
}

KERNSMITH_INLINE void Store(int16_t* target, VecWords v) {
  __builtin_memcpy(target, &v, sizeof(v));
}

}  // namespace kernsmith::simd
