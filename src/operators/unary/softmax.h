// Softmax along the last axis. The 8-bit form is TensorFlow Lite's fixed point, bit for bit.
#pragma once

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/layer/planned_layer.h"

namespace kernsmith {

// The one output format of each type: 8-bit codes count 256ths from the lowest.
TensorFormat SoftmaxOutputFormat(DataType type);

LayerResult PlanSoftmax(const Shape& shape, float beta, const TensorFormat& input,
                        const TensorFormat& output, const KernelChoice& choice);

}  // namespace kernsmith
