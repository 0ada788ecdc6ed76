// Non-maximum suppression as an operator, hard or soft.
#pragma once

#include <cstddef>

#include "src/operators/base/step.h"

namespace kernsmith {

// Inputs: float32 boxes [boxes, 4], each two opposite corners (y, x, y, x); scores [boxes]; one
// that is not read; and the scalars overlap threshold, score threshold and, if soft, sigma.
// Outputs: int32 indices [most_taken]; if soft, their scores; and how many there are. Zeros follow.
struct NonMaxSuppressionParams {
  size_t boxes = 0;
  size_t most_taken = 0;
  bool soft = false;
};

StepResult PlanNonMaxSuppression(const NonMaxSuppressionParams& params);

}  // namespace kernsmith
