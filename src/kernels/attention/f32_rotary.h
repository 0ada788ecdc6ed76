// The contract of rotary embedding, which turns each pair (a, b) of elements half a row apart:
//
//   a' = a * cos[i] - b * sin[i]
//   b' = b * cos[second_half + i] + a * sin[second_half + i]
//
// Each product is rounded, so the bytes are those of the separate operations.
#pragma once

#include <cstddef>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

// The rows are dense. The output may be the input.
struct F32RotaryArgs {
  const float* input;
  const float* cos;
  const float* sin;
  float* output;
  size_t rows;
  size_t pairs;         // In a row.
  size_t table_stride;  // From row to row of `cos` and `sin`. It may be 0.
  size_t second_half;   // `pairs`, or 0 if the tables are half as wide as the input.
};

struct F32RotaryKernel {
  using Function = void(const F32RotaryArgs& args);
  static constexpr char kFamily[] = "f32_rotary";
  KernelInfo info;
  Function* run;
};

}  // namespace kernsmith
