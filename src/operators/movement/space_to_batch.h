// Dealing an image's pixels out to several smaller images, and collecting them again.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"
#include "src/operators/movement/pad.h"

namespace kernsmith {

// One of the spatial axes, which follow the batch axis. Once padded, it is cut into blocks. Each
// place in a block gets an image of its own.
struct BlockAxis {
  size_t block;
  PadAxis padding;  // Going back to space, this much is cropped.
};

Result<Shape> SpaceToBatchShape(const Shape& shape, std::span<const BlockAxis> axes);
Result<Shape> BatchToSpaceShape(const Shape& shape, std::span<const BlockAxis> axes);

StepResult PlanSpaceToBatch(const Shape& shape, std::span<const BlockAxis> axes,
                            const TensorFormat& format, const KernelChoice& choice);
StepResult PlanBatchToSpace(const Shape& shape, std::span<const BlockAxis> axes, DataType type,
                            const KernelChoice& choice);

}  // namespace kernsmith
