#pragma once

#include "src/configs/kernel_choice.h"
#include "src/kernels/movement/transpose.h"

namespace kernsmith {

// Null if no kernel moves elements of this size.
const TransposeKernel* SelectTransposeKernel(const TransposeShape& shape, size_t element_bytes,
                                             const KernelChoice& choice);

}  // namespace kernsmith
