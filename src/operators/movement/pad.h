// Surrounding a tensor with zeros.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/layer/planned_layer.h"

namespace kernsmith {

struct PadAxis {
  size_t before = 0;
  size_t after = 0;
};

// Takes the amounts for each axis. An 8-bit zero is the format's zero point.
LayerResult PlanPad(const Shape& shape, std::span<const PadAxis> amounts,
                    const TensorFormat& format, const KernelChoice& choice);

}  // namespace kernsmith
