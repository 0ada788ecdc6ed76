// Pooling of NHWC images.
//
// The two formats are both float32, both 8-bit or both int16. Where their quantizations differ the
// result is the real number's nearest code, except in tflite mode, which works on the raw codes.
#pragma once

#include "kernsmith/layers.h"
#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

Result<Shape> PoolOutputShape(const Shape& shape, const PoolParams& params);

// Ties round away from code 0, which is a different number in int8 and in uint8. So that the way
// a tensor is stored cannot change the result, they round as codes of `declared_type`.
StepResult PlanAveragePool(const Shape& shape, const PoolParams& params, const TensorFormat& input,
                           const TensorFormat& output, DataType declared_type,
                           const KernelChoice& choice);

StepResult PlanMaxPool(const Shape& shape, const PoolParams& params, const TensorFormat& input,
                       const TensorFormat& output, const KernelChoice& choice);

// Floats only. Output 1 has the place of each maximum in its window, counted row by row, as a
// float.
StepResult PlanArgMaxPool(const Shape& shape, const PoolParams& params, const KernelChoice& choice);

}  // namespace kernsmith
