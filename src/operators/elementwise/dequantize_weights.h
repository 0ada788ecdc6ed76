// Turning weights that have several scales, or elements smaller than a byte, into float32.
#pragma once

#include "kernsmith/graph.h"
#include "kernsmith/types.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// The type is an integer of 32 bits or fewer, and signed unless it is uint8. `channels` suits the
// shape or is empty, and what it points to must outlive the step.
StepResult PlanDequantizeWeights(const Shape& shape, const TensorFormat& format,
                                 const ChannelQuantization& channels);

}  // namespace kernsmith
