// The sum of each element's neighbours along the last axis.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// In float32, from `radius` before the element to `radius` after it, as far as the row goes.
// TensorFlow Lite's reference kernel, unlike its optimized one, omits the last of those.
StepResult PlanWindowSum(const Shape& shape, size_t radius, bool omits_last);

}  // namespace kernsmith
