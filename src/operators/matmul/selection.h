// Which kernels do a plain product of matrices.
#pragma once

#include <cstddef>

#include "kernsmith/matmul.h"
#include "kernsmith/status.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/gemm/problem.h"
#include "src/kernels/matmul/matmul.h"
#include "src/operators/gemm/operand.h"

namespace kernsmith {

// Everywhere here `params` must be valid.

// What the library's own callers may ask for beyond the public parameters.
struct MatMulOptions {
  // Floats are summed in the order of the depth: see SumsInOrder.
  bool sums_in_order = false;
  // For kQu8S32: the operand holds int8, and its zero point is 128 less than the parameters say.
  bool a_is_signed = false;
  bool b_is_signed = false;
  // Takes only kernels that read B in panels.
  bool wants_panels = false;
  // Any number of constant matrices B side by side, packed for the forced kernel.
  const Operand* packed_b = nullptr;
};

GemmProblem ProblemOf(const MatMulParams& params, const MatMulOptions& options);

// Whether the kernel takes this type, layout and order of operands; if not, why not.
Status CheckMatMulKernel(const MatmulKernel& kernel, const MatMulParams& params);

struct MatMulSelection {
  const MatmulKernel* kernel = nullptr;
  // The last `edge_columns`, if any, would leave most of a vector idle, and go to `edge`.
  const MatmulKernel* edge = nullptr;
  size_t edge_columns = 0;
  float cycles = 0;
};

// The forced kernel if CheckMatMulKernel accepts it, otherwise the cheapest by an estimate of
// multiplying and packing. `spares_minus_128` says that one operand is known to hold no -128.
MatMulSelection SelectMatMul(const MatMulParams& params, const KernelChoice& choice,
                             bool spares_minus_128, const MatMulOptions& options = {});

}  // namespace kernsmith
