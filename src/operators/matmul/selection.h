// Which matrix multiplication kernels do a problem.
#pragma once

#include <cstddef>

#include "kernsmith/matmul.h"
#include "kernsmith/status.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/matmul/matmul.h"

namespace kernsmith {

// Everywhere here `params` must be valid.

// Whether the kernel takes this type, layout and order of operands; if not, why not.
Status CheckMatMulKernel(const MatMulKernel& kernel, const MatMulParams& params);

struct MatMulSelection {
  const MatMulKernel* kernel = nullptr;
  // The last `edge_columns`, if any, would leave most of a vector idle, and go to `edge`.
  const MatMulKernel* edge = nullptr;
  size_t edge_columns = 0;
  // The estimated time, in 256-bit operations.
  float cost = 0;
};

// The forced kernel if CheckMatMulKernel accepts it, otherwise the cheapest by an estimate of
// multiplying and packing. `spares_minus_128` says that one operand is known to hold no -128.
MatMulSelection SelectMatMul(const MatMulParams& params, const KernelChoice& choice,
                             bool spares_minus_128);

}  // namespace kernsmith
