// The binary, n-ary and rounding kernels, as functions for formulas.
#pragma once

#include "kernsmith/binary.h"
#include "kernsmith/round.h"
#include "kernsmith/status.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/elementwise/nary.h"
#include "src/operators/elementwise/element_function.h"

namespace kernsmith {

// Fails if the parameters are invalid, or there is no kernel for their type.
Result<ElementFunction> BinaryFunctionOf(BinaryOp op, const BinaryParams& params,
                                         const KernelChoice& choice);

ElementFunction FunctionOf(NaryOperation operation, const KernelChoice& choice);
ElementFunction FunctionOf(Rounding rounding, const KernelChoice& choice);

}  // namespace kernsmith
