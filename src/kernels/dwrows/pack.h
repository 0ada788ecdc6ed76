// Packing weights for the row depthwise kernels. Their contracts give the layouts.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/dwrows/f32_dwrows.h"
#include "src/kernels/dwrows/qs8_dwrows.h"
#include "src/kernels/requantize/channel_scale.h"

namespace kernsmith {

// `taps` is [window row][window column][channels].
struct Qs8RowWeights {
  size_t channels;
  const int8_t* taps;
  const int32_t* bias;
  const ChannelScale* scales;
  int32_t zero_point;
  int32_t input_zero_point;  // In the kernel's input type.
};

struct F32RowWeights {
  size_t channels;
  const float* taps;
  const float* bias;
};

size_t RowBlockBytes(const Qs8DwrowsKernel& kernel, const Qs8RowWeights& weights);
size_t RowBlockBytes(const F32DwrowsKernel& kernel, const F32RowWeights& weights);

// Packs the tile of channels that starts at `first` into `block`, which holds zeros. The tile may
// run past the last channel.
void PackRowBlock(const Qs8DwrowsKernel& kernel, const Qs8RowWeights& weights, size_t first,
                  std::byte* block);
void PackRowBlock(const F32DwrowsKernel& kernel, const F32RowWeights& weights, size_t first,
                  std::byte* block);

// All of a call's arguments but its walk.
Qs8DwrowsArgs MakeRowArgs(const Qs8DwrowsKernel& kernel, const Qs8RowWeights& weights,
                          const OutputParams& output);

}  // namespace kernsmith
