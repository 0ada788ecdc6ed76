// Turning stored weights into floats, which models do once, as they load.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/types.h"
#include "src/operators/layer/planned_layer.h"

namespace kernsmith {

// From float16.
LayerResult PlanWidenHalves(const Shape& shape);

// From 8-bit codes, with one of `scales` for each index along `axis` in place of the format's.
LayerResult PlanDequantizeChannels(const Shape& shape, size_t axis, std::span<const float> scales,
                                   const TensorFormat& input);

}  // namespace kernsmith
