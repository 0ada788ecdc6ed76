// Softmax along the last axis, and its logarithm.
#pragma once

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// The usual output format of each type: 8-bit codes count 256ths from the lowest.
TensorFormat SoftmaxOutputFormat(DataType type);

// Floats stay floats. 8-bit codes become 8-bit or int16 codes, and int16 codes stay so.
Status CheckSoftmax(float beta, const TensorFormat& input, const TensorFormat& output);

StepResult PlanSoftmax(const Shape& shape, float beta, const TensorFormat& input,
                       const TensorFormat& output, const KernelChoice& choice);

// The output has the input's type, and any scale.
Status CheckLogSoftmax(const TensorFormat& input, const TensorFormat& output);

StepResult PlanLogSoftmax(const Shape& shape, const TensorFormat& input, const TensorFormat& output,
                          const KernelChoice& choice);

}  // namespace kernsmith
