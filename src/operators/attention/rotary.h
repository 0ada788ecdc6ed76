// Rotary embedding in float32: turns each pair of elements that lie half a row apart.
#pragma once

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// The tables of cosines and sines have one shape. Their rows are as long as the input's or half as
// long, and their other axes broadcast to its.
Status CheckRotaryShapes(const Shape& input, const Shape& cos, const Shape& sin);

StepResult PlanRotary(const Shape& input, const Shape& table, const KernelChoice& choice);

}  // namespace kernsmith
