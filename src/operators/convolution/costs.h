// The terms of cost that the dense algorithms share, so that their estimates can be compared.
#pragma once

#include <cstddef>

#include "src/operators/base/scheduler.h"

namespace kernsmith {

constexpr Cost CostOfCycles(double cycles) { return cycles / 3; }

// In a whole network, large weights have left even the last cache by the layer's next turn. This is
// what that adds to reading them from there.
constexpr Cost CostOfUncachedWeights(size_t bytes) {
  constexpr size_t kCachedBytes = size_t{4} << 20;
  return CostOfBytes(2 * static_cast<double>(bytes > kCachedBytes ? bytes - kCachedBytes : 0));
}

}  // namespace kernsmith
