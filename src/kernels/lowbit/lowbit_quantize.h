// Quantizes a row, or an image, by its own range. docs/families/lowbit.md has the formulas.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"
#include "src/kernels/lowbit/rows.h"

namespace kernsmith {

struct LowbitQuantizeArgs {
  // All of these set the range. If one is not finite, the scale is NaN and the codes stand for 0.
  const float* input;
  size_t count;
  // The elements to convert, which may be none.
  size_t begin;
  size_t end;
  // 127 steps on either side of 0. Otherwise the range, widened to include 0, in 255 steps.
  bool symmetric;
  // int8, uint8, or int16 with the zero point already subtracted.
  DataType type;
  // Whole chunks, starting with element `begin`. Codes that stand for 0 fill the last.
  void* codes;
  // A correction is the sum of the codes times minus this. If it is 0, none is computed.
  int32_t weight_offset;
  int32_t* chunk_corrections;  // Takes one for each chunk. May be null.
};

struct LowbitQuantizeKernel {
  using Function = RowQuantization(const LowbitQuantizeArgs& args);
  static constexpr char kFamily[] = "lowbit_quantize";

  KernelInfo info;
  Function* run;
};

}  // namespace kernsmith
