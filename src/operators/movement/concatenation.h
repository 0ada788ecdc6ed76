// Joining tensors along an axis.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/layer/planned_layer.h"

namespace kernsmith {

// Plans the copy of one input into the whole output, where it starts at index `first` along
// `axis`. On the way it takes the output's format and the activation. Running the layers of all
// inputs, in any order, concatenates them.
LayerResult PlanConcatenationPart(const Shape& shape, const Shape& output_shape, size_t axis,
                                  size_t first, const TensorFormat& input,
                                  const TensorFormat& output, Activation activation,
                                  const KernelChoice& choice);

}  // namespace kernsmith
