// Quantizes an image for hybrid_gemm. With r the largest magnitude in all of it, x becomes
// x * (127 / r), rounded with ties away from zero. If r is 0, infinite or NaN, every x becomes 0.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

struct HybridQuantizeArgs {
  const float* input;
  size_t count;
  // The elements to convert, which may be none. `output` takes the one at `begin` first.
  size_t begin;
  size_t end;
  uint8_t* output;
  uint8_t zero_point;  // 0 for int8 codes, 128 for uint8.
};

struct HybridQuantizeKernel {
  // Returns r.
  using Function = float(const HybridQuantizeArgs& args);
  static constexpr char kFamily[] = "hybrid_quantize";

  KernelInfo info;
  Function* run;
  size_t tile;  // Elements a step.
};

}  // namespace kernsmith
