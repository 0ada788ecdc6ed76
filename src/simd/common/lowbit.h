// What every base's lowbit.h has in common. Include that, not this.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"
#include "src/simd/partial.h"

namespace kernsmith::simd {

// The four bytes at `left` in every lane.
KERNSMITH_INLINE VecI32 SplatGroup(const void* left) { return Splat(LoadUnaligned<int32_t>(left)); }

// Plane `plane` of a vector of packed words, as unsigned elements of kElementBits.
template <int kBits, int kElementBits>
KERNSMITH_INLINE VecI32 ExtractPlane(VecI32 words, int plane) {
  constexpr auto kLowestBits = static_cast<int32_t>(UINT32_MAX / ((1ULL << kElementBits) - 1));
  return And(ShiftRightLogical(words, plane * kBits), Splat(kLowestBits * ((1 << kBits) - 1)));
}

KERNSMITH_INLINE VecI32 LoadWords(const int8_t* right) { return LoadUnaligned<VecI32>(right); }

}  // namespace kernsmith::simd
