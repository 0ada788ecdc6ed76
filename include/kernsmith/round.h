// Rounding floats to whole numbers.
#pragma once

#include <cstddef>

#include "kernsmith/export.h"

namespace kernsmith {

enum class Rounding { kNearestEven, kDown, kUp, kTowardZero };

// Equals nearbyint, floor, ceil and trunc of the C library, except that 32-bit Arm reads a
// subnormal as zero. The output may be the input, but must not otherwise overlap it.
KERNSMITH_API void Round(Rounding rounding, size_t count, const float* input, float* output);

}  // namespace kernsmith
