// The geometry that the 8-bit and float row depthwise kernels share.
//
// A row kernel takes one block of channels at a time and slides along the image's rows. It reads
// each input column once, and adds its products to every output whose window covers that column.
#pragma once

#include <cstddef>

#include "src/simd/inline.h"

namespace kernsmith {

// One call. Both images are NHWC with dense rows, and no output size is 0. Output (y, x) has its
// first tap at input (y * stride - pad_top, x * stride - pad_left); a tap outside the input, by
// any distance, is padding. The kernel touches `blocks` whole tiles of channels in each pixel.
struct RowWalk {
  const std::byte* input;
  std::byte* output;
  // Stands in for the rows above and below the input, and is as long as one.
  const std::byte* padding_row;
  size_t pixel_bytes;
  size_t input_height;
  size_t input_width;
  size_t output_height;
  size_t output_width;
  size_t pad_top;
  size_t pad_left;
  size_t blocks;
  // The first block's weights, on a cache line, and the distance to the next block's.
  const std::byte* packed;
  size_t block_bytes;
};

// Whether a descriptor is for this window, stride and number of channels; 0 channels means any.
template <class Kernel>
KERNSMITH_INLINE bool HasTile(const Kernel& kernel, size_t window, size_t stride, size_t channels) {
  return kernel.window == window && kernel.stride == stride &&
         (channels == 0 || kernel.channels == channels);
}

// The rows of the sweep that starts at output row `y`, each `offset` bytes in. A sweep may overhang
// the output. Rows past the end land on the last row, so a kernel stores from the bottom up.
template <size_t kInputs, size_t kOutputs>
KERNSMITH_INLINE void FindRows(const RowWalk& walk, size_t y, size_t stride, size_t offset,
                               const std::byte* (&inputs)[kInputs],
                               std::byte* (&outputs)[kOutputs]) {
  KERNSMITH_UNROLL
  for (size_t i = 0; i < kInputs; ++i) {
    const size_t row = y * stride + i - walk.pad_top;  // Wraps above the image.
    inputs[i] = row < walk.input_height
                    ? walk.input + row * (walk.input_width * walk.pixel_bytes) + offset
                    : walk.padding_row;
  }
  KERNSMITH_UNROLL
  for (size_t i = 0; i < kOutputs; ++i) {
    const size_t row = y + i < walk.output_height ? y + i : walk.output_height - 1;
    outputs[i] = walk.output + row * (walk.output_width * walk.pixel_bytes) + offset;
  }
}

}  // namespace kernsmith
