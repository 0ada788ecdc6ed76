// Unipass depthwise convolution of 8-bit codes, with one scale a channel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/dwconv/unipass.h"
#include "src/kernels/kernel_info.h"
#include "src/kernels/requantize/params.h"

namespace kernsmith {

struct Qs8DwconvKernel {
  // The output is int8 or uint8, as `params` has it.
  using Function = void(const UnipassRow& row, const OutputParams& params);
  static constexpr char kFamily[] = "qs8_dwconv";

  KernelInfo info;
  Function* run;
  size_t taps;
  size_t channel_tile;
  size_t lanes;  // Channels a vector of sums.
  DataType input_type;
  // Packing subtracts the weights' zero point, and stores integers of this many bytes.
  size_t weight_bytes;
  // How many consecutive taps of one channel are packed side by side. Each tap left over after the
  // last whole group has a group to itself, filled with zeros.
  size_t interleaved_taps;
  // The method's precondition: what every weight, less its zero point, must lie within, and why.
  int32_t min_weight;
  int32_t max_weight;
  const char* limit_reason;

  constexpr UnipassTile tile() const { return {taps, channel_tile}; }
};

}  // namespace kernsmith
