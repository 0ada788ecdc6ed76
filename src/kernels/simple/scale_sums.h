// output[i] = float(sums[i] + offsets[i]) * scales[i], plus output[i] if it accumulates.
// The integers wrap and nothing is fused, so the result is the same bits on every ISA.
#pragma once

#include "src/kernels/kernel_info.h"

namespace kernsmith {

struct ScaleSumsKernel {
  using Function = void(size_t count, const int32_t* sums, const int32_t* offsets,
                        const float* scales, bool accumulates, float* output);
  static constexpr char kFamily[] = "scale_sums";

  KernelInfo info;
  Function* run;
};

}  // namespace kernsmith
