#include "bench/harness/dwconv/layers.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "bench/harness/harness.h"
#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/random.h"
#include "src/base/sizes.h"
#include "src/operators/dwconv/unipass_depthwise.h"

namespace kernsmith::bench {
namespace {

// Square, and padded so that the output is size / stride.
struct Layer {
  const char* network;
  size_t size;
  size_t channels;
  size_t window;
  size_t stride;
};

constexpr Layer kLayers[] = {
    {"mobilenet_v1", 112, 32, 3, 1}, {"mobilenet_v1", 112, 64, 3, 2},
    {"mobilenet_v1", 56, 128, 3, 1}, {"mobilenet_v1", 56, 128, 3, 2},
    {"mobilenet_v1", 28, 256, 3, 1}, {"mobilenet_v1", 28, 256, 3, 2},
    {"mobilenet_v1", 14, 512, 3, 1}, {"mobilenet_v1", 14, 512, 3, 2},
    {"mobilenet_v1", 7, 1024, 3, 1},

    {"mobilenet_v2", 112, 32, 3, 1}, {"mobilenet_v2", 112, 96, 3, 2},
    {"mobilenet_v2", 56, 144, 3, 1}, {"mobilenet_v2", 56, 144, 3, 2},
    {"mobilenet_v2", 28, 192, 3, 1}, {"mobilenet_v2", 28, 192, 3, 2},
    {"mobilenet_v2", 14, 384, 3, 1}, {"mobilenet_v2", 14, 576, 3, 1},
    {"mobilenet_v2", 14, 576, 3, 2}, {"mobilenet_v2", 7, 960, 3, 1},

    {"mobilenet_v3", 56, 72, 5, 2},  {"mobilenet_v3", 28, 120, 5, 1},
    {"mobilenet_v3", 14, 672, 5, 2}, {"mobilenet_v3", 7, 960, 5, 1},

    {"convnext", 14, 384, 7, 1},
};

// `count` seeded elements, on a cache line as in a network's arena. Codes avoid -128.
Result<Buffer> RandomElements(size_t count, DataType type) {
  KERNSMITH_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(count * ElementSize(type)));
  Random random;
  for (size_t i = 0; i < count; ++i) {
    if (type == DataType::kFloat32) {
      buffer.data<float>()[i] = random.Float(-1, 1);
    } else {
      buffer.data<int8_t>()[i] = random.Int<int8_t>(-127, 127);
    }
  }
  return buffer;
}

Result<std::unique_ptr<PackedConvolution>> Pack(const Layer& layer, const KernelInfo& kernel,
                                                DataType type,
                                                const ConvolutionGeometry& geometry) {
  KERNSMITH_ASSIGN_OR_RETURN(const Buffer weights,
                             RandomElements(layer.window * layer.window * layer.channels, type));
  const std::vector<int32_t> bias(layer.channels);  // Zero as a float too.
  const std::vector<ChannelScale> scales(layer.channels, {0.002f, 0.002});
  const ConvolutionProblem problem = {
      .arithmetic = IsQuantized(type) ? Arithmetic::kQuantized : Arithmetic::kFloat,
      .depthwise = true,
      .input_channels = layer.channels,
      .output_channels = layer.channels,
      .window_height = layer.window,
      .window_width = layer.window,
      .stride_height = layer.stride,
      .stride_width = layer.stride,
      .weights = weights.data(),
      .bias = bias.data(),
      .input = {type, 1, 0},
      .output = {type, 1, 0},
      .output_codes = FullRange(type),
      .scales = scales,
      .output_range = {0, 6},
  };
  return PackUnipassDepthwise(problem, geometry, {HostCpu(), kernel.requantization, &kernel});
}

Status TimeLayer(benchmark::State& state, const Layer& layer, const KernelInfo& kernel,
                 DataType type) {
  const size_t size = DivideRoundUp(layer.size, layer.stride);
  const size_t padding = ((size - 1) * layer.stride + layer.window - layer.size) / 2;
  const ConvolutionGeometry geometry = {layer.size, layer.size, size, size, padding, padding};
  KERNSMITH_ASSIGN_OR_RETURN(const auto packed, Pack(layer, kernel, type, geometry));
  KERNSMITH_ASSIGN_OR_RETURN(const auto plan, packed->Plan(geometry));
  if (plan->traits().kernel != &kernel) return Unsupported(kernel.name, " did not run");

  const size_t outputs = size * size * layer.channels;
  KERNSMITH_ASSIGN_OR_RETURN(const Buffer input,
                             RandomElements(layer.size * layer.size * layer.channels, type));
  KERNSMITH_ASSIGN_OR_RETURN(Buffer output, Buffer::AllocateZeroed(outputs * ElementSize(type)));
  KERNSMITH_ASSIGN_OR_RETURN(Buffer scratch, Buffer::Allocate(plan->traits().scratch_bytes));
  const ConvolutionTile tile = {.input = input.data(),
                                .output = output.data(),
                                .row_end = size,
                                .channel_end = layer.channels,
                                .scratch = scratch.data()};
  for (auto _ : state) plan->Run(tile);
  ReportWork(state, static_cast<double>(2 * outputs * layer.window * layer.window),
             static_cast<double>(input.size() + output.size()));
  return {};
}

}  // namespace

void RegisterDepthwiseLayers(const KernelInfo& kernel, UnipassTile tile, DataType input_type) {
  for (const Layer& layer : kLayers) {
    const size_t taps = layer.window * layer.window;
    if (tile.TapsRead(taps) != taps) continue;
    Register(kernel,
             Concat(layer.network, "/", layer.size, "x", layer.size, "x", layer.channels, "_k",
                    layer.window, "_s", layer.stride),
             [&layer, &kernel, input_type](benchmark::State& state) {
               const Status status = TimeLayer(state, layer, kernel, input_type);
               if (!status.ok()) Fail(state, status.message());
             });
  }
}

}  // namespace kernsmith::bench
