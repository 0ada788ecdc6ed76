// The index of the largest element along an axis, or of the smallest.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

enum class Extreme { kLargest, kSmallest };

Status CheckArgExtreme(DataType input, DataType output);

Result<Shape> ArgExtremeShape(const Shape& shape, size_t axis);

// The first of equals wins. NaN never does, except in kTflite mode when it comes first.
StepResult PlanArgExtreme(Extreme extreme, const Shape& shape, size_t axis, DataType input,
                          DataType output, const KernelChoice& choice);

}  // namespace kernsmith
