// The mean over any set of axes.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/layer/planned_layer.h"

namespace kernsmith {

// `axes` may repeat. With `keep_axes` they stay in the output shape, with size 1.
LayerResult PlanMean(const Shape& shape, std::span<const size_t> axes, bool keep_axes,
                     const TensorFormat& input, const TensorFormat& output,
                     const KernelChoice& choice);

}  // namespace kernsmith
