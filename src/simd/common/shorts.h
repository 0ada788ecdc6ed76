// Loads and stores of int16, one in each lane of `Vec`, which is any base's VecI32.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"

namespace kernsmith::simd {

template <size_t kBytes>
struct ShortLanes {
  typedef int32_t Wide __attribute__((vector_size(kBytes)));        // NOLINT: GCC needs a typedef.
  typedef int16_t Narrow __attribute__((vector_size(kBytes / 2)));  // NOLINT
};

// Lanes past `count` are 0.
template <class Vec>
KERNSMITH_INLINE Vec LoadShorts(const int16_t* source, size_t count = sizeof(Vec) / 4) {
  using Lanes = ShortLanes<sizeof(Vec)>;
  typename Lanes::Narrow shorts = {};
  __builtin_memcpy(&shorts, source, count * sizeof(int16_t));
  return __builtin_bit_cast(Vec, __builtin_convertvector(shorts, typename Lanes::Wide));
}

// Stores the low half of each of `count` lanes.
template <class Vec>
KERNSMITH_INLINE void StoreShorts(int16_t* target, Vec v, size_t count = sizeof(Vec) / 4) {
  using Lanes = ShortLanes<sizeof(Vec)>;
  const auto wide = __builtin_bit_cast(typename Lanes::Wide, v);
  const auto shorts = __builtin_convertvector(wide, typename Lanes::Narrow);
  __builtin_memcpy(target, &shorts, count * sizeof(int16_t));
}

}  // namespace kernsmith::simd
