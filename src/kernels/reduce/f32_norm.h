// The contract of the kernels that normalize each row of a matrix, or each column: layer norm, RMS
// norm, instance norm and L2 normalization.
//
//   d = x - mean(x) if `centers`, or else x
//   y = d / max(sqrt(sum(d * d) / divisor + epsilon), smallest_norm) * scale[column] +
//   shift[column]
#pragma once

#include <cstddef>

#include "src/kernels/kernel_info.h"
#include "src/kernels/reduce/reduce.h"

namespace kernsmith {

struct NormParams {
  bool centers;
  float divisor;
  float epsilon;
  float smallest_norm;
};

// Neither size is 0. The output may be the input.
struct F32NormArgs {
  const float* input;
  float* output;
  size_t rows;
  size_t columns;
  size_t row_stride;   // Of both, in elements.
  const float* scale;  // Null for 1.
  const float* shift;  // Null for 0.
  NormParams params;
};

struct F32NormKernel {
  using Function = void(const F32NormArgs& args);
  static constexpr char kFamily[] = "f32_norm";
  KernelInfo info;
  Function* run;
  ReduceDirection direction;
};

}  // namespace kernsmith
