// Chooses the weights of an 8-bit addition.
#pragma once

#include "kernsmith/binary.h"
#include "kernsmith/types.h"
#include "src/kernels/elementwise/binary.h"

namespace kernsmith {

// The form of a + b_sign * b. The formats must be 8-bit and valid.
LinearSum MakeLinearSum(const BinaryParams& params, int b_sign, Requantization mode);

}  // namespace kernsmith
