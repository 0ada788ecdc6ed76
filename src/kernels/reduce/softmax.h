// The contract of the kernels that take the softmax of each row of a dense matrix.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

enum class SoftmaxOperation {
  kFloats,     // Of beta * x.
  kLogFloats,  // Its logarithm.
  kCodes,      // TensorFlow Lite's fixed point, from bytes to 256ths.
};

inline constexpr size_t kLongestCodeSoftmax = 1024;

// Neither size is 0. The output may be the input.
struct SoftmaxArgs {
  const void* input;
  void* output;
  size_t rows;
  size_t columns;  // For codes, at most kLongestCodeSoftmax.
  float beta;      // Not negative.

  // 256 exponentials with 31 fractional bits, by how far a code lies below its row's largest. The
  // first is INT32_MAX.
  const int32_t* exponentials;
  // XORed into each byte, to and from unsigned codes.
  uint8_t input_flip;
  uint8_t output_flip;
};

struct SoftmaxKernel {
  using Function = void(const SoftmaxArgs& args);
  static constexpr char kFamily[] = "softmax";
  KernelInfo info;
  Function* run;
  SoftmaxOperation operation;
};

}  // namespace kernsmith
