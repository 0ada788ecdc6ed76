// Pooling codes in plain C++, for what the kernels' fixed point cannot do.
#pragma once

#include "kernsmith/types.h"
#include "src/base/quantization.h"
#include "src/kernels/pooling/pool.h"

namespace kernsmith {

// Writes output_zero_point + gain * (the average or maximum - input_zero_point), rounded with ties
// away from zero and clamped. Sums are exact.
struct PlainPool {
  bool average;
  DataType input_type;
  int32_t input_zero_point;
  int32_t output_zero_point;
  double gain;
  CodeRange range;

  // Takes the windows from `args`, as a kernel would.
  void Run(const PoolArgs& args) const;
};

}  // namespace kernsmith
