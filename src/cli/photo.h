// Photos as model inputs.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "kernsmith/model.h"
#include "src/base/quantization.h"
#include "src/tflite/describe.h"

namespace kernsmith::cli {

// From pixels to numbers: black and white become the ends of `range`, which is then normalized.
struct PixelScale {
  std::optional<FloatRange> range;  // By default, 0 to 255.
  Normalization normalization;      // Either part may be empty.

  bool is_known() const {
    return range || !normalization.mean.empty() || !normalization.deviation.empty();
  }
};

// A PNG, JPEG or BMP whose header has been read.
struct Photo {
  std::string_view file;
  size_t height = 0, width = 0;  // As it is shown.
  int orientation = 1;           // As EXIF counts.
};

Result<Photo> OpenPhoto(std::string_view file);

// The input's shape, with the photo's own height and width where those axes are open.
Result<Shape> ShapeFor(const Photo& photo, const TensorInfo& input);

// Decodes the photo, drops its alpha, turns it upright and resizes it, without cropping, to an NHWC
// or NCHW input of one or three channels. With no known scale, 8-bit codes span their range, and
// any other type is refused.
Status PhotoToTensor(const Photo& photo, const TensorInfo& input, const PixelScale& scale,
                     OutputBuffer tensor);

}  // namespace kernsmith::cli
