// Each pixel becomes `width` pixels. A channel's value goes to the one that its place, less
// `first_place`, numbers, and the others get 0. Sets *has_stray to 1 if a place is not from 0 up to
// `cells`.
#pragma once

#include "src/kernels/kernel_info.h"

namespace kernsmith {

struct F32UnpoolKernel {
  using Function = void(size_t pixels, size_t channels, size_t width, float first_place,
                        float cells, const float* values, const float* places, float* output,
                        int32_t* has_stray);
  static constexpr char kFamily[] = "f32_unpool";

  KernelInfo info;
  Function* run;
};

}  // namespace kernsmith
