// Writes the indices of the `k` largest keys, largest first, and of equal ones the earlier first.
// `k` is from 1 to kMostTaken, and at most `count`, which fits int32.
#pragma once

#include "src/kernels/kernel_info.h"

namespace kernsmith {

struct S32TopKernel {
  using Function = void(size_t count, size_t k, const int32_t* keys, int32_t* indices);
  static constexpr char kFamily[] = "s32_top";
  static constexpr size_t kMostTaken = 128;

  KernelInfo info;
  Function* run;
};

}  // namespace kernsmith
