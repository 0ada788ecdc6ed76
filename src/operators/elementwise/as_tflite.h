// The curves whose codes TensorFlow Lite's reference kernels do not simply round, as they compute
// them. Only tflite mode uses these.
#pragma once

#include <functional>

#include "kernsmith/types.h"
#include "src/operators/elementwise/convert.h"

namespace kernsmith::as_tflite {

// A fixed-point multiplier for each sign, as in ABS and LEAKY_RELU.
CodeFunction TwoSlopes(double negative, double positive);

// Of 8-bit codes, in 16-bit fixed point.
CodeFunction HardSwish(const TensorFormat& input, const TensorFormat& output);

// Of int16 codes, in 32768ths.
CodeFunction ShortLogistic(const TensorFormat& input);
CodeFunction ShortTanh(const TensorFormat& input);

// Of int16 codes, from a point every 128 codes. Each is moved by half of the error in the middle
// of the segment that follows.
CodeFunction Interpolated(const std::function<double(double)>& real, const TensorFormat& input,
                          const TensorFormat& output);

}  // namespace kernsmith::as_tflite
