// Turns formats and a clamp into what the binary kernels read.
#pragma once

#include "kernsmith/binary.h"
#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/kernels/elementwise/binary.h"

namespace kernsmith {

// Such as "squared difference", for messages.
const char* BinaryOpName(BinaryOp op);

// The operation whose kernels do the work: 8-bit subtraction is addition with a negated weight.
BinaryOp KernelOp(BinaryOp op, DataType type);

// All that CombineAtAnyScale reads, for valid formats with codes.
BinaryKernelParams RealArithmeticParams(BinaryOp op, const BinaryParams& params);

// Checks `params`, and prepares them for kernels of KernelOp(op) in this mode.
Result<BinaryKernelParams> MakeBinaryKernelParams(BinaryOp op, const BinaryParams& params,
                                                  Requantization mode);

}  // namespace kernsmith
