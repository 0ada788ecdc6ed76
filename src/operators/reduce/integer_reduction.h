// The half of PlanReduction that takes codes, plain integers and booleans.
#pragma once

#include "src/operators/reduce/reduction.h"

namespace kernsmith {

StepResult PlanIntegerReduction(Reduction reduction, const Shape& shape,
                                std::span<const size_t> axes, const TensorFormat& input,
                                const TensorFormat& output, const KernelChoice& choice);

}  // namespace kernsmith
