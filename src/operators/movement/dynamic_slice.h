// Reading and writing a box of fixed size whose start is an input, so that moving it needs no new
// plan. The box has the tensor's rank and fits in it.
#pragma once

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

struct DynamicSliceProblem {
  Shape shape;
  Shape box;
  DataType type;
  DataType start_type;
};

// Copies the box of input 0 that starts at input 1. A box that leaves the tensor fails the run.
StepResult PlanDynamicSlice(const DynamicSliceProblem& problem, const KernelChoice& choice);

// Input 0, with input 1 written over the box that starts at input 2. The start is clamped so that
// the box fits. If the output is the memory of input 0, only the box is touched.
StepResult PlanDynamicUpdate(const DynamicSliceProblem& problem, const KernelChoice& choice);

}  // namespace kernsmith
