// Packing scales for the wrappers in src/simd/*/requantize.h.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/kernels/requantize/channel_scale.h"
#include "src/kernels/requantize/params.h"

namespace kernsmith {

// Packs one vector of `lanes` channels, of which the first `count` are given and the rest have
// scale 0. Writes lanes * PackedScaleBytes(mode) bytes at any alignment, and returns their end.
std::byte* PackScales(Requantization mode, const ChannelScale* scales, size_t count, size_t lanes,
                      std::byte* packed);

// Whether some scale is large enough for an intermediate value to leave int32. If none is, a
// kernel may call Requantize<false>, which is shorter.
bool NeedsOverflowGuard(Requantization mode, const ChannelScale* scales, size_t count);

// What a sum of products with int16 activations is multiplied by, before it is rounded with ties
// up. TensorFlow Lite keeps only 15 bits of the scale there, which can cost a code.
double Int16Multiplier(Requantization mode, double scale);

}  // namespace kernsmith
