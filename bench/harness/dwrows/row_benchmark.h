// What the benchmarks of the 8-bit and float row depthwise kernels share.
#pragma once

#include <cstddef>

#include "bench/harness/harness.h"
#include "src/base/buffer.h"
#include "src/base/text.h"
#include "src/kernels/dwrows/pack.h"

namespace kernsmith::bench {

struct RowShape {
  size_t size;  // The input's height and width.
  size_t channels;
};

// From MobileNet, and narrow layers for the narrow tiles.
inline constexpr RowShape kRowShapes[] = {{48, 8},   {80, 16},  {112, 32}, {56, 128},
                                          {28, 192}, {14, 384}, {7, 960}};

// Times the kernel with SAME padding. `args` lacks only the walk.
template <class Kernel, class Weights, class Args>
void TimeRows(benchmark::State& state, const Kernel& kernel, const Weights& weights, Args args,
              RowShape shape, size_t element_bytes) {
  const size_t blocks = shape.channels / kernel.channels;
  const size_t block_bytes = RowBlockBytes(kernel, weights);
  Buffer packed = *Buffer::AllocateZeroed(blocks * block_bytes);
  for (size_t i = 0; i < blocks; ++i) {
    PackRowBlock(kernel, weights, i * kernel.channels, packed.data() + i * block_bytes);
  }
  const size_t size = (shape.size + kernel.stride - 1) / kernel.stride;
  const size_t pad = ((size - 1) * kernel.stride + kernel.window - shape.size) / 2;
  const size_t pixel_bytes = shape.channels * element_bytes;
  const Buffer input = *Buffer::AllocateZeroed(shape.size * shape.size * pixel_bytes);
  const Buffer padding = *Buffer::AllocateZeroed(shape.size * pixel_bytes);
  Buffer output = *Buffer::AllocateZeroed(size * size * pixel_bytes);
  args.walk = {.input = input.data(),
               .output = output.data(),
               .padding_row = padding.data(),
               .pixel_bytes = pixel_bytes,
               .input_height = shape.size,
               .input_width = shape.size,
               .output_height = size,
               .output_width = size,
               .pad_top = pad,
               .pad_left = pad,
               .blocks = blocks,
               .packed = packed.data(),
               .block_bytes = block_bytes};
  for (auto _ : state) kernel.run(args);
  const size_t products = size * size * shape.channels * kernel.window * kernel.window;
  ReportWork(state, 2 * static_cast<double>(products),
             static_cast<double>(input.size() + output.size()));
}

// Registers time(state, shape) for each shape that the kernel's tile divides.
template <class Kernel, class Time>
void RegisterRowShapes(const Kernel& kernel, Time time) {
  for (const RowShape shape : kRowShapes) {
    if (shape.channels % kernel.channels != 0) continue;
    Register(kernel.info, Concat(shape.size, "x", shape.size, "x", shape.channels),
             [time, shape](benchmark::State& state) { time(state, shape); });
  }
}

}  // namespace kernsmith::bench
