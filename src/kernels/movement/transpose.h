// The contract of the kernels that transpose a matrix.
#pragma once

#include <cstddef>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

// Sizes are the input's, in elements. Strides are from row to row, in bytes.
struct TransposeShape {
  size_t rows;
  size_t columns;
  ptrdiff_t input_stride;
  ptrdiff_t output_stride;
};

// The matrix is at least one tile each way: the last tiles overlap their neighbours. Input and
// output do not overlap.
struct TransposeArgs {
  const std::byte* input;
  std::byte* output;
  TransposeShape shape;
};

struct TransposeKernel {
  using Function = void(const TransposeArgs& args);
  static constexpr char kFamily[] = "transpose";
  KernelInfo info;
  Function* run;
  size_t element_bytes;
  size_t rows;
  size_t columns;
  // Whether several rows of that side's tile share a vector. They must then be whole rows of the
  // matrix, with no gaps between them.
  bool dense_input;
  bool dense_output;
};

}  // namespace kernsmith
