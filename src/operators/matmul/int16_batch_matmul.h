// Products of two int16 activations, whose sums need more than 32 bits.
#pragma once

#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"
#include "src/operators/matmul/batch_matmul.h"

namespace kernsmith {

// `scale` takes a sum to the output's codes.
StepResult PlanInt16BatchMatMul(const BatchMatMulParams& params, double scale,
                                const KernelChoice& choice);

}  // namespace kernsmith
