// Surrounding a tensor with one value, or with its own reflection.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

struct PadAxis {
  size_t before = 0;
  size_t after = 0;
};

// Takes the amounts for each axis.
Result<Shape> PaddedShape(const Shape& shape, std::span<const PadAxis> amounts);

// Pads with the one element of input `value_input`, or else with zero: for codes, the zero point.
StepResult PlanPad(const Shape& shape, std::span<const PadAxis> amounts, const TensorFormat& format,
                   const KernelChoice& choice, std::optional<size_t> value_input = {});

// How [a, b, c] is padded by two before.
enum class Mirror {
  kReflect,    // [c, b, a, b, c]
  kSymmetric,  // [b, a, a, b, c]
};

// Also refuses more padding than one reflection gives.
Result<Shape> MirroredShape(const Shape& shape, std::span<const PadAxis> amounts, Mirror mirror);

StepResult PlanMirrorPad(const Shape& shape, std::span<const PadAxis> amounts, Mirror mirror,
                         DataType type, const KernelChoice& choice);

}  // namespace kernsmith
