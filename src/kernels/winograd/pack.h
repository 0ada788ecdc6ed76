// The weights' side of Winograd's F(m, 3), and the planes that the epilogues read.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/status.h"
#include "src/base/buffer.h"
#include "src/kernels/requantize/channel_scale.h"
#include "src/kernels/winograd/winograd_output.h"

namespace kernsmith {

constexpr size_t WinogradPositions(size_t tile) { return (tile + 2) * (tile + 2); }

// Integer results are exact while a sum of products stays below this in magnitude, and no weight
// less its zero point passes the second.
constexpr int64_t WinogradSumLimit(size_t tile) { return int64_t{1} << (tile == 2 ? 29 : 25); }
constexpr int32_t WinogradWeightLimit(size_t tile) { return INT16_MAX / (tile == 2 ? 9 : 144); }

// Turns one output channel's filter g, [3][3][channels], into G g G'. Position p goes to
// target + p * position_stride.
void TransformFilter(size_t tile, const float* filter, size_t channels, float* target,
                     size_t position_stride);
void TransformFilter(size_t tile, const int8_t* filter, int32_t zero_point, size_t channels,
                     int16_t* target, size_t position_stride);

// Each array has one entry a channel, and is read only by the epilogues that have its plane.
struct WinogradChannels {
  size_t count = 0;
  const void* bias = nullptr;
  const float* weight_scales = nullptr;  // kDequantize.
  const ChannelScale* scales = nullptr;  // kRequantize.
};

size_t PlaneBytesPerChannel(const WinogradOutputKernel& kernel);
Result<Buffer> PackPlanes(const WinogradOutputKernel& kernel, const WinogradChannels& channels);

}  // namespace kernsmith
