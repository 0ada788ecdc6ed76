// Running sums along an axis.
#pragma once

#include "kernsmith/types.h"
#include "src/operators/base/shapes.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// The type is float32, which sums in double, or int32 or int64, which wrap. An `exclusive` sum
// leaves out its own element, and a `reverse` one starts at the end.
StepResult PlanCumulativeSum(AxisView view, DataType type, bool exclusive, bool reverse);

}  // namespace kernsmith
