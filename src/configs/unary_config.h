#pragma once

#include "src/configs/kernel_choice.h"
#include "src/kernels/unary/unary.h"

namespace kernsmith {

const UnaryKernel& SelectUnaryKernel(UnaryOperation operation, const KernelChoice& choice);

}  // namespace kernsmith
