// Joining tensors along an axis.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

struct ConcatenationPart {
  Shape shape;
  TensorFormat format;
};

// There is at least one part.
Result<Shape> ConcatenatedShape(std::span<const ConcatenationPart> parts, size_t axis);

// On the way, each part takes the output's format and the activation.
StepResult PlanConcatenation(std::span<const ConcatenationPart> parts, size_t axis,
                             const TensorFormat& output, Activation activation,
                             const KernelChoice& choice);

}  // namespace kernsmith
