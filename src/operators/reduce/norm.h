// Layer norm, RMS norm, instance norm and L2 normalization.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/reduce/f32_norm.h"
#include "src/operators/base/shapes.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// The shape as [outer, group, inner], where `axes` make the group. They must be neighbours, but for
// axes of size 1.
Result<AxisView> ViewOfNorm(const Shape& shape, std::span<const size_t> axes);

// Whether a scale or shift of this shape runs along the innermost axis of that view.
Status CheckNormWeights(const Shape& shape, std::span<const size_t> axes, const Shape& weights);

// Normalizes float32 along the middle axis of `view`. Inputs 1 and 2 are the scale and the shift,
// where the flags say so. They run along the innermost axis: the middle one if view.inner is 1.
StepResult PlanNorm(AxisView view, const NormParams& params, bool scales, bool shifts,
                    const KernelChoice& choice);

Status CheckL2Normalization(const TensorFormat& input, const TensorFormat& output);

// Divides each row along the last axis by its length, or for floats by 1e-6 if that is more.
StepResult PlanL2Normalization(const Shape& shape, const TensorFormat& input,
                               const TensorFormat& output, const KernelChoice& choice);

}  // namespace kernsmith
