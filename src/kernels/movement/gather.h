// The contract of the kernels that collect runs of bytes from listed offsets.
#pragma once

#include <cstddef>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

// Each output row is `count` runs of `bytes`, which is not 0. Run i comes from `offsets[i]` in the
// input row; the operator has checked that it lies inside. Offsets and strides count bytes. Input
// and output do not overlap.
struct GatherArgs {
  const std::byte* input;
  std::byte* output;
  const size_t* offsets;
  size_t count;
  size_t bytes;
  size_t rows;
  size_t input_stride;
  size_t output_stride;
};

struct GatherKernel {
  using Function = void(const GatherArgs& args);
  static constexpr char kFamily[] = "gather";
  KernelInfo info;
  Function* run;
  size_t tile;  // Bytes in one step.
};

}  // namespace kernsmith
