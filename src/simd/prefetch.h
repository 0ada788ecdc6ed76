// Fetching what the next block of a product will read, a little at each step of this one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/simd/inline.h"

namespace kernsmith::simd {

// Into L2. The address is an integer because it may run past its buffer, where nothing happens.
KERNSMITH_INLINE void Prefetch(uintptr_t& address, size_t stride) {
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);  // NOLINT(*-no-int-to-ptr)
  address += stride;
}

}  // namespace kernsmith::simd
