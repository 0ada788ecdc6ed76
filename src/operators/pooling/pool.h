// Average and max pooling of NHWC images. 8-bit pools work on the raw codes, and read the output's
// quantization only to place the activation.
#pragma once

#include "kernsmith/layers.h"
#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/layer/planned_layer.h"

namespace kernsmith {

// Ties round away from code 0, which is a different number in int8 and in uint8. So that the way
// a tensor is stored cannot change the result, they round as codes of `declared_type`.
LayerResult PlanAveragePool(const Shape& shape, const PoolParams& params, const TensorFormat& input,
                            const TensorFormat& output, DataType declared_type,
                            const KernelChoice& choice);

LayerResult PlanMaxPool(const Shape& shape, const PoolParams& params, const TensorFormat& input,
                        const TensorFormat& output, const KernelChoice& choice);

}  // namespace kernsmith
