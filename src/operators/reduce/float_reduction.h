// The half of PlanReduction that takes float32.
#pragma once

#include "src/operators/reduce/reduction.h"

namespace kernsmith {

StepResult PlanFloatReduction(Reduction reduction, const Shape& shape, std::span<const size_t> axes,
                              const KernelChoice& choice);

}  // namespace kernsmith
