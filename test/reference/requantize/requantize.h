// Requantization as it is defined, with nothing in common with the kernels.
#pragma once

#include <cstdint>

#include "kernsmith/types.h"
#include "src/kernels/requantize/channel_scale.h"

namespace kernsmith::reference {

// The scaled and rounded accumulator, saturated to int32.
int32_t Requantize(int32_t accumulator, ChannelScale scale, Requantization mode);

// The same, plus the zero point, clamped to [min, max].
int32_t RequantizeToCode(int32_t accumulator, ChannelScale scale, Requantization mode,
                         int32_t zero_point, int32_t min, int32_t max);

}  // namespace kernsmith::reference
