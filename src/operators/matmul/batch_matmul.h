// A product of matrices for each index of the leading axes, which broadcast.
//
// The operands are all float32, all 8-bit, or all int16 with no zero points. Floats are summed in
// the order of the depth. No stack is empty.
#pragma once

#include <cstddef>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/matmul/matmul.h"
#include "src/operators/base/step.h"
#include "src/operators/gemm/operand.h"
#include "src/operators/matmul/matrix_stack.h"

namespace kernsmith {

// A constant B that is dense and not int16: the panels of all its matrices, side by side.
struct PackedMatrices {
  const MatmulKernel* kernel = nullptr;
  Operand panels;
};

// `rows` is the likely height of A.
Result<PackedMatrices> PackMatrices(const TensorFormat& a, size_t rows, const MatrixStack& b,
                                    const void* elements, const KernelChoice& choice);

struct BatchMatMulParams {
  MatrixStack a;
  MatrixStack b;
  MatrixStack output;
  // If there is one, the step refers to it, and does not read input 1.
  const PackedMatrices* packed_b = nullptr;
  // Input 2 has a value for each column: float32, or int32 for 8 bits, or int64 for int16.
  bool has_bias = false;
  Activation activation = Activation::kNone;
};

StepResult PlanBatchMatMul(const BatchMatMulParams& params, const KernelChoice& choice);

}  // namespace kernsmith
