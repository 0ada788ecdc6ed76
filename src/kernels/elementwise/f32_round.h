// The contract of the kernels that round floats to whole numbers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/round.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith {

struct F32RoundKernel {
  // Any count, 0 included. The output may be the input.
  using Function = void(size_t count, const float* input, float* output);
  static constexpr char kFamily[] = "f32_round";

  KernelInfo info;
  Function* run;
  Rounding rounding;
  uint16_t tile;
};

}  // namespace kernsmith
