// The epilogue of a plain product, as a pass of its own: int32 sums to 8-bit codes, at one scale.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"
#include "src/kernels/requantize/params.h"

namespace kernsmith {

// Strides count elements.
struct RequantizeSumsArgs {
  size_t rows;
  size_t columns;
  const int32_t* sums;
  size_t sums_stride;
  uint8_t* output;
  size_t output_stride;
  const void* scales;  // One vector of them, from PackScales.
  OutputParams codes;
};

struct RequantizeSumsKernel {
  using Function = void(const RequantizeSumsArgs& args);
  static constexpr char kFamily[] = "requantize_sums";

  KernelInfo info;
  Function* run;
  uint8_t lanes;
};

}  // namespace kernsmith
