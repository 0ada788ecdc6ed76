// The contract of the kernels that reduce each row of a matrix, or each column, to one value.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

enum class ReduceOperation {
  kSumFloats,      // To float: the sum over `divisor`. docs/families/reduce.md gives its order.
  kProductFloats,  // To float.
  kMaxFloats,      // To float. NaN wins, and -0 is below +0.
  kArgMaxFloats,   // To int32: the first of the largest. NaN counts as minus infinity.
  kSumBytes,       // Unsigned, to uint32, which wraps.
  kMaxBytes,       // Unsigned, to a byte.
  kArgMaxBytes,    // Unsigned, to int32: the first of the largest.
};

enum class ReduceDirection { kEachRow, kEachColumn };

// Neither size is 0, and an index fits int32.
struct ReduceArgs {
  const void* input;
  void* output;  // Dense.
  size_t rows;
  size_t columns;
  size_t row_stride;  // In elements.
  ReduceDirection direction;
  // XORed into each byte, or the top byte of each float, as it is read, and into a maximum as it is
  // written. It turns signed bytes into unsigned ones, and a maximum into a minimum. Sums and
  // products of floats ignore it.
  uint8_t flip;
  float divisor;
};

struct ReduceKernel {
  using Function = void(const ReduceArgs& args);
  static constexpr char kFamily[] = "reduce";
  KernelInfo info;
  Function* run;
  ReduceOperation operation;
};

}  // namespace kernsmith
