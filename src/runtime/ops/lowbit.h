// For FULLY_CONNECTED and BATCH_MATMUL, whose float input may meet integer weights.
#pragma once

#include "src/runtime/operator.h"

namespace kernsmith {

// Input 0 is float32, and input 1 holds codes.
bool IsDynamicallyQuantized(const NodeView& node);

// Lowers such a node onto the low-bit product. Weights that it cannot take, such as those with a
// zero point, are dequantized instead.
Status LowerToLowbitFullyConnected(CheckContext& node);
Status LowerToLowbitBatchMatMul(CheckContext& node);

}  // namespace kernsmith
