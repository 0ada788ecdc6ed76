// The formats of operators that pick or average elements, such as pools.
#pragma once

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/base/errors.h"
#include "src/base/quantization.h"

namespace kernsmith {

// Wants two valid formats: both float32, both 8-bit or both int16. Integers without a scale pass.
inline Status CheckFormatsOfOneKind(const TensorFormat& input, const TensorFormat& output) {
  const bool same = input.type == output.type;
  if (!(IsQuantized(input.type) && IsQuantized(output.type)) &&
      !(same && (input.type == DataType::kFloat32 || input.type == DataType::kInt16))) {
    return Unsupported("input is ", input.type, " and output is ", output.type,
                       "; both must be float32, both 8-bit or both int16");
  }
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(input));
  return input.scale == 0 ? CheckInputFormat(output, "output") : CheckOutputFormat(output);
}

// Whether the same code stands for another number in the output, and the mode takes note of that.
// TensorFlow Lite does not.
constexpr bool Rescales(const TensorFormat& input, const TensorFormat& output,
                        Requantization mode) {
  return mode != Requantization::kTflite && output.scale != 0 &&
         Recode(input, output.type) != output;
}

}  // namespace kernsmith
