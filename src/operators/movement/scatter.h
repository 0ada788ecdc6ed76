// Writing values at indices, which are input 0, into a tensor that is otherwise filled.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/shapes.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// The indices are `count` tuples, each of which picks a slice by the first `depth` axes of `shape`.
// An index out of range fails the run.
struct ScatterProblem {
  Shape shape;
  size_t depth;
  size_t count;
  DataType type;
  DataType index_type;
};

// Starts from zeros and adds the slices of input 1. Integers wrap, and booleans are ORed.
StepResult PlanScatterAdd(const ScatterProblem& problem);

// The same for the numbers that codes stand for. Each sum is rounded once, and saturates.
StepResult PlanScatterAddCodes(const ScatterProblem& problem, const TensorFormat& input,
                               const TensorFormat& output);

// Starts from the one element of input 3 and writes the slices of input 2, in order. If
// `one_value`, input 2 is a single slice for all the tuples.
StepResult PlanScatter(const ScatterProblem& problem, bool one_value, const KernelChoice& choice);

// The output, seen from its new axis, has the element of input 2 at each index and that of input 3
// elsewhere. An index out of range marks nothing.
StepResult PlanOneHot(AxisView output, DataType type, DataType index_type,
                      const KernelChoice& choice);

}  // namespace kernsmith
