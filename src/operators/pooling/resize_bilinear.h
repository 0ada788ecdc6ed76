// Bilinear resizing of NHWC images. 8-bit images are interpolated as raw codes.
#pragma once

#include <cstddef>

#include "kernsmith/types.h"
#include "src/operators/layer/planned_layer.h"

namespace kernsmith {

// What output and input have in common, along each axis.
enum class ResizeAlignment {
  kFirstPixel,    // The position of the first pixel.
  kCornerPixels,  // The positions of the first and the last.
  kEdges,         // The image's edges, half a pixel beyond those.
};

struct ResizeParams {
  size_t height = 1;
  size_t width = 1;
  ResizeAlignment alignment = ResizeAlignment::kFirstPixel;
  // TensorFlow Lite steps through an int8 image in whole 1/1024ths of a pixel, which drifts
  // visibly, and through others in floats. This says which, however the image is stored.
  DataType declared_type = DataType::kFloat32;
};

LayerResult PlanResizeBilinear(const Shape& shape, const ResizeParams& params,
                               const TensorFormat& input, const TensorFormat& output);

}  // namespace kernsmith
