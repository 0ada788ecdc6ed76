// The contract of the float row depthwise kernels.
#pragma once

#include <cstdint>

#include "src/kernels/dwrows/row_walk.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith {

// A packed block is the bias and then the weights, [window row][window column], each
// `channels` floats. walk.padding_row holds zeros.
struct F32DwrowsArgs {
  RowWalk walk;
  float min;
  float max;
};

struct F32DwrowsKernel {
  using Function = void(const F32DwrowsArgs& args);
  static constexpr char kFamily[] = "f32_dwrows";
  KernelInfo info;
  Function* run;
  uint8_t window;  // Square, and never dilated.
  uint8_t stride;  // The same along both axes.
  uint8_t rows;    // Output rows in one sweep. Fewer work too, but take as long.
  uint8_t channels;
};

}  // namespace kernsmith
