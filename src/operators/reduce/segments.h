// Reductions of the rows that share a segment number.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/operators/base/step.h"
#include "src/operators/reduce/reduction.h"

namespace kernsmith {

struct SegmentSizes {
  size_t rows;
  size_t columns;
  size_t segments;
};

// Input 0 is float32 or int32 rows, and input 1 an int32 segment number for each. A negative number
// leaves its row out, and one past the last segment is an error. An empty segment gets 0, 1, or the
// lowest or highest finite value. The reduction is not kMean.
StepResult PlanSegmentReduction(Reduction reduction, SegmentSizes sizes, DataType type);

}  // namespace kernsmith
