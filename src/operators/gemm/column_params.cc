#include "src/operators/gemm/column_params.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/kernels/requantize/pack.h"

namespace kernsmith {
namespace {

constexpr size_t kMostLanes = 64;

// The sum of a channel's weights, less their zero point.
int64_t SumOfWeights(const ConvolutionProblem& layer, size_t channel) {
  // Sums of this many fit in 16 bits, where vectors hold twice as many.
  constexpr size_t kChunk = 256;
  const size_t depth =
      layer.window_height * layer.window_width * (layer.input_channels / layer.groups);
  const int8_t* codes = static_cast<const int8_t*>(layer.weights) + channel * depth;
  int64_t sum = -static_cast<int64_t>(depth) * layer.weight_zero_point;
  for (size_t start = 0; start < depth; start += kChunk) {
    int16_t chunk = 0;
    for (size_t i = start, end = std::min(depth, start + kChunk); i < end; ++i) {
      chunk = static_cast<int16_t>(chunk + codes[i]);
    }
    sum += chunk;
  }
  return sum;
}

template <class T>
T BiasOf(const ConvolutionProblem& layer, size_t channel) {
  T bias;
  std::memcpy(&bias, static_cast<const std::byte*>(layer.bias) + channel * sizeof(T), sizeof(T));
  return bias;
}

}  // namespace

int32_t InputZeroPoint(const ConvolutionProblem& layer, const GemmTile& tile) {
  if (layer.arithmetic == Arithmetic::kInt16) return layer.input.zero_point;
  return layer.arithmetic == Arithmetic::kQuantized ? Recode(layer.input, tile.input).zero_point
                                                    : 0;
}

EpilogueParams EpilogueOf(const ConvolutionProblem& layer, Requantization mode) {
  const auto [min, max] = layer.output_codes;
  return {.codes = MakeOutputParams(layer.output.zero_point, min, max),
          .only_saturates = layer.output.zero_point == min && max - min == UINT8_MAX &&
                            !NeedsOverflowGuard(mode, layer.scales.data(), layer.scales.size()),
          .min = layer.output_range.min,
          .max = layer.output_range.max};
}

void PackColumnParams(const GemmTile& tile, const ConvolutionProblem& layer, Requantization mode,
                      ItemRange channels, std::byte* target) {
  // An epilogue takes the tile a vector at a time, so where rows do not fill whole vectors the
  // columns go round until they do. Those that do not exist repeat the last.
  const auto channel = [&](size_t i) {
    return std::min(channels.begin + i % tile.columns, channels.end - 1);
  };
  const auto write = [&](size_t first, size_t count, auto value_of) {
    for (size_t i = first; i < first + count; ++i) {
      const auto value = value_of(channel(i));
      std::memcpy(target, &value, sizeof(value));
      target += sizeof(value);
    }
  };
  const int32_t zero_point = InputZeroPoint(layer, tile);
  const auto excess = [&](size_t c) {
    return zero_point == 0 ? 0 : zero_point * SumOfWeights(layer, c);
  };

  if (tile.epilogue == Epilogue::kRequantize16) {
    write(0, tile.columns, [&](size_t c) {
      return static_cast<double>(BiasOf<int64_t>(layer, c)) - static_cast<double>(excess(c));
    });
    return write(0, tile.columns,
                 [&](size_t c) { return Int16Multiplier(mode, layer.scales[c].precise); });
  }
  // A float's bits pass through, and integer sums wrap.
  write(0, RoundUp(tile.columns, tile.lanes),
        [&](size_t c) { return BiasOf<uint32_t>(layer, c) - static_cast<uint32_t>(excess(c)); });
  for (size_t first = 0; first < std::lcm<size_t>(tile.columns, tile.lanes); first += tile.lanes) {
    if (tile.epilogue == Epilogue::kRequantize) {
      std::array<ChannelScale, kMostLanes> scales;
      for (size_t i = 0; i < tile.lanes; ++i) scales[i] = layer.scales[channel(first + i)];
      target = PackScales(mode, scales.data(), tile.lanes, tile.lanes, target);
    }
  }
}

}  // namespace kernsmith
