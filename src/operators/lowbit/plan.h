// The steps of low-bit products. Each refers to the product and to the bias.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/operators/base/step.h"
#include "src/operators/lowbit/product.h"

namespace kernsmith {

// Input 0 and the output are dense rows. `operands` gives their number, and the bias, the clamp and
// the kind of quantization.
StepResult PlanLowbitProduct(const LowbitProduct& product, const LowbitOperands& operands);

// The leading axes of the inputs and of the weights, which broadcast.
struct LowbitBatch {
  Shape inputs;
  Shape weights;
  bool transposed_inputs = false;  // Each is [depth, rows].
};

// The same for a batch of inputs, each of that many rows.
StepResult PlanLowbitProducts(const LowbitProduct& product, const LowbitOperands& operands,
                              const LowbitBatch& batch);

}  // namespace kernsmith
