// The contract of the kernels that copy rows of bytes, and can pad them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

// Each output row is `pad_before` bytes of `fill`, then `bytes` of an input row, then `pad_after`
// of `fill`. Any count may be 0. Strides count bytes. Input and output do not overlap. The
// gaps between input rows may be read; those between output rows are never written. An input
// stride of 0 repeats a row.
struct CopyArgs {
  const std::byte* input;
  std::byte* output;
  size_t rows;
  size_t bytes;
  ptrdiff_t input_stride;
  ptrdiff_t output_stride;
  size_t pad_before;
  size_t pad_after;
  // Four bytes that hold one element of 1, 2 or 4 bytes over and over. Counts are whole elements.
  uint32_t fill;
};

struct CopyKernel {
  using Function = void(const CopyArgs& args);
  static constexpr char kFamily[] = "copy";
  KernelInfo info;
  Function* run;
  size_t tile;  // Bytes in one step.
};

}  // namespace kernsmith
