// The contract of the fixed-point logarithm kernels. kernsmith/fixed_point_log.h has the meaning.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

struct U32VlogKernel {
  // Any count, 0 included. The shift is below 32.
  using Function = void(size_t count, const uint32_t* input, uint32_t input_shift,
                        uint32_t output_scale, uint16_t* output);
  static constexpr char kFamily[] = "u32_vlog";

  KernelInfo info;
  Function* run;
  uint16_t tile;
};

}  // namespace kernsmith
