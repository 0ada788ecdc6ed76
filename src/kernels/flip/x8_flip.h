// Flips each byte's top bit: an int8 code q becomes the uint8 code q + 128, and the reverse.
#pragma once

#include "src/kernels/kernel_info.h"

namespace kernsmith {

struct X8FlipKernel {
  // The output may be the input.
  using Function = void(size_t count, const uint8_t* input, uint8_t* output);
  static constexpr char kFamily[] = "x8_flip";

  KernelInfo info;
  Function* run;
  size_t tile;  // Bytes a step.
};

}  // namespace kernsmith
