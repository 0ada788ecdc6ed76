// Unipass depthwise convolution of floats.
#pragma once

#include "src/kernels/dwconv/unipass.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith {

struct F32DwconvKernel {
  // Clamps the output to [min, max], which may be infinite. A NaN passes through.
  using Function = void(const UnipassRow& row, float min, float max);
  static constexpr char kFamily[] = "f32_dwconv";

  KernelInfo info;
  Function* run;
  size_t taps;
  size_t channel_tile;
  size_t lanes;

  constexpr UnipassTile tile() const { return {taps, channel_tile}; }
};

}  // namespace kernsmith
