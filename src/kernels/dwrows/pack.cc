#include "src/kernels/dwrows/pack.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernsmith/types.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/kernels/requantize/pack.h"

namespace kernsmith {
namespace {

constexpr size_t kMaxLanes = 16;
constexpr size_t kLanesIn128Bits = 4;

// Where the parts of an 8-bit block lie, in bytes.
struct Qs8Layout {
  explicit Qs8Layout(const Qs8DwrowsKernel& kernel)
      : window(kernel.window),
        group(kernel.group),
        clips(group == 4),
        vector_bytes(size_t{kernel.channels} * kernel.rows),
        lanes(vector_bytes / kRowPlanes),
        lane_bytes(group * (clips ? sizeof(int8_t) : sizeof(int16_t))),
        group_bytes(vector_bytes * lane_bytes),
        column_bytes(DivideRoundUp(window, group) * group_bytes),
        set_bytes(window * column_bytes),
        scales(vector_bytes * sizeof(int32_t)),
        weights(scales + vector_bytes * PackedScaleBytes(kernel.info.requantization)),
        mask(weights + set_bytes),
        remainders(mask + vector_bytes) {}

  // Within a set of int8 weights, the last row of window column x's last group.
  size_t SpareRow(size_t x, size_t slot) const {
    return (x + 1) * column_bytes - group_bytes + (slot + 1) * lane_bytes - 1;
  }

  size_t window;
  size_t group;
  bool clips;
  size_t vector_bytes;
  size_t lanes;
  size_t lane_bytes;
  size_t group_bytes;
  size_t column_bytes;
  size_t set_bytes;
  size_t scales;
  size_t weights;
  size_t mask;
  size_t remainders;
};

template <class T>
void Write(std::byte* target, T value) {
  std::memcpy(target, &value, sizeof(value));
}

int32_t Clip(int32_t weight) { return std::clamp(weight, INT8_MIN, INT8_MAX); }

// Writes one weight, `offset` bytes into each set that it needs. Returns the mask bits of plane 0.
uint32_t PackClipped(const Qs8Layout& layout, int32_t weight, size_t offset, std::byte* block) {
  int32_t part = Clip(weight);
  Write(block + layout.weights + offset, static_cast<int8_t>(part));
  uint32_t mask = 0;
  for (size_t set = 0; weight != part; ++set) {
    weight -= part;
    part = Clip(weight);
    Write(block + layout.remainders + set * layout.set_bytes + offset, static_cast<int8_t>(part));
    mask |= 1U << (set * kRowPlanes);
  }
  return mask;
}

// Packs one channel's bias and weights. `slot` counts lanes through all the planes.
uint32_t PackChannel(const Qs8Layout& layout, const Qs8RowWeights& weights, size_t channel,
                     size_t slot, std::byte* block) {
  const int8_t* tap = weights.taps + channel;
  uint32_t mask = 0;
  int32_t total = 0;
  for (size_t y = 0; y < layout.window; ++y) {
    size_t offset = y / layout.group * layout.group_bytes + slot * layout.lane_bytes +
                    y % layout.group * (layout.clips ? sizeof(int8_t) : sizeof(int16_t));
    for (size_t x = 0; x < layout.window; ++x, offset += layout.column_bytes) {
      const int32_t weight = tap[(y * layout.window + x) * weights.channels] - weights.zero_point;
      total += weight;
      if (!layout.clips) {
        Write(block + layout.weights + offset, static_cast<int16_t>(weight));
        continue;
      }
      int32_t spare = 0;
      if (y == layout.window / 2) {
        spare = Clip(weight - Clip(weight));
        Write(block + layout.weights + layout.SpareRow(x, slot), static_cast<int8_t>(spare));
      }
      mask |= PackClipped(layout, weight - spare, offset, block);
    }
  }
  // Unsigned, because accumulators wrap.
  Write(block + slot * sizeof(int32_t),
        static_cast<uint32_t>(weights.bias[channel]) -
            static_cast<uint32_t>(total * weights.input_zero_point));
  return mask;
}

}  // namespace

size_t RowBlockBytes(const Qs8DwrowsKernel& kernel, const Qs8RowWeights& weights) {
  const Qs8Layout layout(kernel);
  if (!layout.clips) return layout.mask;
  // Only 127 - (-128) takes three int8 to write.
  const size_t sets = weights.zero_point == INT8_MIN ? 2 : (weights.zero_point != 0 ? 1 : 0);
  return layout.remainders + sets * layout.set_bytes;
}

size_t RowBlockBytes(const F32DwrowsKernel& kernel, const F32RowWeights& /*weights*/) {
  return (1 + size_t{kernel.window} * kernel.window) * kernel.channels * sizeof(float);
}

void PackRowBlock(const Qs8DwrowsKernel& kernel, const Qs8RowWeights& weights, size_t first,
                  std::byte* block) {
  const Qs8Layout layout(kernel);
  const size_t run = std::min(layout.lanes, kLanesIn128Bits);  // Adjacent channels in a plane.
  std::byte* packed_scales = block + layout.scales;
  uint32_t mask = 0;
  for (size_t plane = 0; plane < kRowPlanes; ++plane) {
    std::array<ChannelScale, kMaxLanes> scales = {};
    for (size_t lane = 0; lane < layout.lanes; ++lane) {
      const size_t byte = (lane / run * kRowPlanes + plane) * run + lane % run;
      const size_t channel = first + byte % kernel.channels;
      if (channel >= weights.channels) continue;
      scales[lane] = weights.scales[channel];
      mask |= PackChannel(layout, weights, channel, plane * layout.lanes + lane, block) << plane;
    }
    packed_scales = PackScales(kernel.info.requantization, scales.data(), layout.lanes,
                               layout.lanes, packed_scales);
  }
  if (layout.clips) Write(block + layout.mask, mask);
}

void PackRowBlock(const F32DwrowsKernel& kernel, const F32RowWeights& weights, size_t first,
                  std::byte* block) {
  const size_t bytes = std::min<size_t>(kernel.channels, weights.channels - first) * sizeof(float);
  std::memcpy(block, weights.bias + first, bytes);
  for (size_t tap = 0; tap < size_t{kernel.window} * kernel.window; ++tap) {
    block += kernel.channels * sizeof(float);
    std::memcpy(block, weights.taps + tap * weights.channels + first, bytes);
  }
}

Qs8DwrowsArgs MakeRowArgs(const Qs8DwrowsKernel& kernel, const Qs8RowWeights& weights,
                          const OutputParams& output) {
  const CodeRange codes = FullRange(kernel.input_type);
  const bool guarded =
      NeedsOverflowGuard(kernel.info.requantization, weights.scales, weights.channels);
  return {.input_zero_point = weights.input_zero_point,
          .output = output,
          .guarded = guarded,
          .rectified = !guarded && output.zero_point == codes.min && output.min == codes.min &&
                       output.max == codes.max};
}

}  // namespace kernsmith
