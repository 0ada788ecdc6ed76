#pragma once

#include "kernsmith/matmul.h"
#include "kernsmith/status.h"

namespace kernsmith {

// On success each matrix spans few enough bytes that offsets into it, padded, cannot overflow.
Status ValidateMatMul(const MatMulParams& params);

}  // namespace kernsmith
