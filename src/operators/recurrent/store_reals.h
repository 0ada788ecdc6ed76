// Storing the few floats that a recurrent layer keeps from one run, or one step, to the next.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "kernsmith/types.h"

namespace kernsmith {

inline void StoreReals(const float* values, size_t count, const TensorFormat& /*format*/,
                       float* stored) {
  std::copy_n(values, count, stored);
}

// The nearest codes, with ties to even. A NaN gives the lowest.
template <class Code>
void StoreReals(const float* values, size_t count, TensorFormat format, Code* stored) {
  constexpr float kRounder = 0x1.8p23f;
  const auto min = static_cast<float>(std::numeric_limits<Code>::min() - format.zero_point);
  const auto max = static_cast<float>(std::numeric_limits<Code>::max() - format.zero_point);
  for (size_t i = 0; i < count; ++i) {
    const float bounded = std::min(max, std::max(min, values[i] / format.scale));
    stored[i] =
        static_cast<Code>(static_cast<int32_t>(bounded + kRounder - kRounder) + format.zero_point);
  }
}

}  // namespace kernsmith
