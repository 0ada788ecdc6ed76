// Resizing NHWC images.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"

namespace kernsmith {

// With neither flag, the first pixels of input and output lie at the same position.
struct ResizeParams {
  size_t height = 1;
  size_t width = 1;
  bool align_corners = false;       // So do the last pixels.
  bool half_pixel_centers = false;  // The images' edges do instead, half a pixel further out.
};

Result<Shape> ResizedShape(const Shape& shape, const ResizeParams& params);

// The formats are both float32, both 8-bit or both int16. Tflite mode has TensorFlow Lite's formula
// for `declared_type`, however the image is stored, and works on the raw codes.
StepResult PlanResizeBilinear(const Shape& shape, const ResizeParams& params,
                              const TensorFormat& input, const TensorFormat& output,
                              DataType declared_type, const KernelChoice& choice);

StepResult PlanResizeNearest(const Shape& shape, const ResizeParams& params, DataType type,
                             const KernelChoice& choice);

}  // namespace kernsmith
