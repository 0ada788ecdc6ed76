// Where each output row or column of a resized image lies in the input.
#pragma once

#include <cstddef>

#include "src/kernels/resize/resize.h"
#include "src/operators/resize/resize.h"

namespace kernsmith {

// How positions are worked out.
enum class Positions {
  kDouble,
  kFloat,  // Off by up to 2^-22 of the axis's length.
  // TensorFlow Lite's for floats and uint8. The same, but a position before the first pixel keeps
  // its negative fraction, which changes how the sum rounds.
  kTfliteFloat,
  kTfliteFixed,  // Its for int8 and int16: steps of whole 1/1024ths of a pixel, which drift.
};

class ResizeAxis {
 public:
  // Neighbouring input pixels are `stride` apart.
  ResizeAxis(size_t input, size_t output, size_t stride, const ResizeParams& params,
             Positions positions);

  ResizeTap Tap(size_t index) const;

  // The offset of the pixel that TensorFlow's nearest-neighbour resizing picks.
  size_t Nearest(size_t index) const;

 private:
  double Position(size_t index) const;

  double last_;
  size_t stride_;
  Positions positions_;
  bool align_corners_;
  double half_;  // Of a pixel, or 0.
  double step_;
};

}  // namespace kernsmith
