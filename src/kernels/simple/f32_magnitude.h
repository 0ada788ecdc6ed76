// output[i] = |pairs[2i] + pairs[2i + 1] j|, within two units in the last place. Nothing is fused,
// so the result is the same bits on every ISA.
#pragma once

#include "src/kernels/kernel_info.h"

namespace kernsmith {

struct F32MagnitudeKernel {
  using Function = void(size_t count, const float* pairs, float* output);
  static constexpr char kFamily[] = "f32_magnitude";

  KernelInfo info;
  Function* run;
};

}  // namespace kernsmith
