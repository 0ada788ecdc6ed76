// The index of the largest element along an axis.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/operators/layer/planned_layer.h"

namespace kernsmith {

// The input is float32, int8 or uint8, and the output int32 or int64. The first of equals wins.
LayerResult PlanArgMax(const Shape& shape, size_t axis, DataType input, DataType output);

}  // namespace kernsmith
