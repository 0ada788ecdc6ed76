// Photos as model inputs.
#pragma once

#include <optional>
#include <string_view>

#include "kernsmith/model.h"
#include "src/base/quantization.h"

namespace kernsmith::cli {

// Decodes a PNG, JPEG or BMP, drops its alpha and resizes it, without cropping, to an NHWC or NCHW
// input of one or three channels. `range` gives the numbers for black and white.
Status PhotoToTensor(std::string_view file, const TensorInfo& input,
                     std::optional<FloatRange> range, OutputBuffer tensor);

}  // namespace kernsmith::cli
