// What a model may ask for. Each is checked before anything of that size is allocated.
#pragma once

#include <cstddef>

namespace kernsmith {

inline constexpr size_t kMaxFileBytes = size_t{1} << 30;
inline constexpr size_t kMaxRank = 8;
inline constexpr size_t kMaxOperators = 200'000;
inline constexpr size_t kMaxTensors = 1'000'000;
// Inputs and outputs, summed over all operators.
inline constexpr size_t kMaxOperands = 4'000'000;
// Each of: one tensor; the arena; the constants and weights that operators keep.
inline constexpr size_t kMaxPlannedBytes = size_t{1} << 30;

}  // namespace kernsmith
