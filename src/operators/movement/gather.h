// The gather primitive: reading a tensor at indices. Input 0 is the tensor and input 1 the indices.
// An index out of range fails the run.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// The tensor is [batches, outer, indexed..., inner], the indices are [batches, count, indexed axes]
// and the output is [batches, outer, count, inner].
struct GatherProblem {
  size_t batches = 1;
  size_t outer = 1;
  Shape indexed;
  size_t inner = 1;
  size_t count = 0;
  DataType type;
  DataType index_type;
};

StepResult PlanGather(const GatherProblem& problem, const KernelChoice& choice);

// For each index along `batch_axis`, input 1 says how many of the first elements along
// `sequence_axis` to reverse. The two axes differ.
StepResult PlanReverseSequence(const Shape& shape, size_t batch_axis, size_t sequence_axis,
                               DataType type, DataType length_type, const KernelChoice& choice);

}  // namespace kernsmith
