// The logarithm of TensorFlow Lite Micro's speech front end.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/export.h"
#include "kernsmith/status.h"

namespace kernsmith {

// Writes about output_scale * ln(x << input_shift) for each x, at most 32767, and 0 where the
// shifted value is 0. A shift of 32 or more is an error. The arrays must not overlap.
//
// Models were trained on the original's exact values, so its quirks are kept: the shift drops high
// bits, the result is not quite monotonic, and it can wrap when output_scale is above 2954.
KERNSMITH_API Status FixedPointLog(size_t count, const uint32_t* input, uint32_t input_shift,
                                   uint32_t output_scale, uint16_t* output);

}  // namespace kernsmith
