// Sums, means, products, maxima and minima over any set of axes.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// Of booleans, kMax is "any" and kMin is "all".
enum class Reduction { kSum, kMean, kProduct, kMax, kMin };

// `axes` may repeat. With `keep_axes` they stay in the output shape, with size 1.
Result<Shape> ReducedShape(const Shape& shape, std::span<const size_t> axes, bool keep_axes);

// The output has the input's type, except that int8 and uint8 mix. Codes may change their scale.
Status CheckReduction(Reduction reduction, const TensorFormat& input, const TensorFormat& output);

// Plain integers wrap, and their mean is rounded toward zero.
StepResult PlanReduction(Reduction reduction, const Shape& shape, std::span<const size_t> axes,
                         const TensorFormat& input, const TensorFormat& output,
                         const KernelChoice& choice);

}  // namespace kernsmith
