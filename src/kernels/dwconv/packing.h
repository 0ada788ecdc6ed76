// Packing weights for the unipass depthwise kernels.
//
// Each tile of channels has one block: its biases, then its weights tap by tap, then for
// qs8_dwconv its scales. Taps are numbered down each column of the window. If the tile does not
// divide the channels, the last block is that of the last whole tile, and repeats some channels;
// if there is less than one tile, the rest of the block is zero.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/status.h"
#include "src/base/buffer.h"
#include "src/kernels/dwconv/f32_dwconv.h"
#include "src/kernels/dwconv/qs8_dwconv.h"
#include "src/kernels/requantize/channel_scale.h"

namespace kernsmith {

// Unpacked weights are [height, width, channels].
struct DepthwiseShape {
  size_t height;
  size_t width;
  size_t channels;

  size_t taps() const { return height * width; }
};

struct Qs8DepthwiseWeights {
  DepthwiseShape shape;
  const int8_t* weights;
  int32_t weight_zero_point;
  int32_t input_zero_point;  // In the type that the kernel reads. It is folded into the bias.
  const int32_t* bias;
  const ChannelScale* scales;
};

struct UnipassBlocks {
  Buffer bytes;
  size_t block_bytes = 0;
};

// The kernel's tile must hold the window, and the weights must meet its precondition.
Result<UnipassBlocks> PackUnipassWeights(const Qs8DwconvKernel& kernel,
                                         const Qs8DepthwiseWeights& source);
Result<UnipassBlocks> PackUnipassWeights(const F32DwconvKernel& kernel, const DepthwiseShape& shape,
                                         const float* weights, const float* bias);

}  // namespace kernsmith
