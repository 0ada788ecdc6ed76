#include "src/kernels/dwconv/packing.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/kernels/requantize/pack.h"

namespace kernsmith {
namespace {

// Allocates zeroed blocks, and calls fill(block, first channel, number of channels) on each.
template <class Fill>
Result<UnipassBlocks> PackBlocks(size_t channels, size_t tile, size_t channel_bytes, Fill fill) {
  const size_t blocks = DivideRoundUp(channels, tile);
  const size_t block_bytes = SaturatingProduct({tile, channel_bytes});
  KERNSMITH_ASSIGN_OR_RETURN(Buffer bytes,
                             Buffer::AllocateZeroed(SaturatingProduct({blocks, block_bytes})));
  const size_t count = std::min(channels, tile);
  for (size_t block = 0; block < blocks; ++block) {
    fill(bytes.data() + block * block_bytes, std::min(block * tile, channels - count), count);
  }
  return UnipassBlocks{std::move(bytes), block_bytes};
}

// Where channel 0 of a tap is among the unpacked weights.
size_t TapOffset(const DepthwiseShape& shape, size_t tap) {
  return (tap % shape.height * shape.width + tap / shape.height) * shape.channels;
}

template <class Weight>
Result<UnipassBlocks> PackCodes(const Qs8DwconvKernel& kernel, const Qs8DepthwiseWeights& source) {
  const DepthwiseShape& shape = source.shape;
  const Requantization mode = kernel.info.requantization;
  const size_t tile = kernel.channel_tile;
  const size_t lanes = kernel.lanes;
  const size_t group = kernel.interleaved_taps;
  const size_t taps_read = kernel.tile().TapsRead(shape.taps());
  const size_t grouped = taps_read - taps_read % group;
  const auto slot_of = [&](size_t tap) {
    return tap < grouped ? tap : grouped + (tap - grouped) * group;
  };
  const size_t slots = slot_of(taps_read);
  const size_t channel_bytes = SaturatingSum(sizeof(int32_t) + PackedScaleBytes(mode),
                                             SaturatingProduct({slots, sizeof(Weight)}));
  const int32_t weight_zero_point = source.weight_zero_point;
  const int32_t input_zero_point = source.input_zero_point;

  const auto fill = [&](std::byte* block, size_t first, size_t count) {
    auto* const bias = reinterpret_cast<uint32_t*>(block);  // Unsigned, so that it wraps.
    auto* const packed = reinterpret_cast<Weight*>(bias + tile);
    std::copy_n(source.bias + first, count, bias);
    for (size_t tap = 0; tap < shape.taps(); ++tap) {
      const int8_t* const from = source.weights + TapOffset(shape, tap) + first;
      const size_t slot = slot_of(tap);
      Weight* const to = packed + (slot - slot % group) * tile + slot % group;
      for (size_t c = 0; c < count; ++c) {
        const int32_t weight = from[c] - weight_zero_point;
        to[c * group] = static_cast<Weight>(weight);
        bias[c] -= static_cast<uint32_t>(weight * input_zero_point);
      }
    }
    auto* scales = reinterpret_cast<std::byte*>(packed + slots * tile);
    for (size_t c = 0; c < tile; c += lanes) {
      const size_t done = std::min(c, count);
      scales = PackScales(mode, source.scales + first + done, std::min(lanes, count - done), lanes,
                          scales);
    }
  };
  return PackBlocks(shape.channels, tile, channel_bytes, fill);
}

}  // namespace

Result<UnipassBlocks> PackUnipassWeights(const Qs8DwconvKernel& kernel,
                                         const Qs8DepthwiseWeights& source) {
  if (kernel.weight_bytes == sizeof(int8_t)) return PackCodes<int8_t>(kernel, source);
  if (kernel.weight_bytes == sizeof(int16_t)) return PackCodes<int16_t>(kernel, source);
  return PackCodes<int32_t>(kernel, source);
}

Result<UnipassBlocks> PackUnipassWeights(const F32DwconvKernel& kernel, const DepthwiseShape& shape,
                                         const float* weights, const float* bias) {
  const size_t tile = kernel.channel_tile;
  const size_t channel_bytes =
      SaturatingProduct({1 + kernel.tile().TapsRead(shape.taps()), sizeof(float)});
  const auto fill = [&](std::byte* block, size_t first, size_t count) {
    auto* const packed = reinterpret_cast<float*>(block);
    std::copy_n(bias + first, count, packed);
    for (size_t tap = 0; tap < shape.taps(); ++tap) {
      std::copy_n(weights + TapOffset(shape, tap) + first, count, packed + (1 + tap) * tile);
    }
  };
  return PackBlocks(shape.channels, tile, channel_bytes, fill);
}

}  // namespace kernsmith
