// The once-initialised configs are public: see GetBinaryConfig in kernsmith/binary.h.
#pragma once

#include "kernsmith/binary.h"
#include "src/configs/select.h"
#include "src/kernels/elementwise/binary.h"

namespace kernsmith {

// Fails if the operation does not exist for the type.
Result<const BinaryKernel*> SelectBinaryKernel(BinaryOp op, DataType type,
                                               const KernelChoice& choice);

}  // namespace kernsmith
