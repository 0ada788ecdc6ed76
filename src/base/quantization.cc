#include "src/base/quantization.h"

#include <algorithm>
#include <cmath>

#include "src/base/errors.h"

namespace kernsmith {

Status CheckInputFormat(const TensorFormat& format, const char* what) {
  if (!IsQuantized(format.type) && !IsInt16Codes(format)) return {};
  if (!std::isfinite(format.scale) || format.scale < 0) {
    return InvalidArgument(what, " scale is ", format.scale,
                           "; it must be finite and not negative");
  }
  const CodeRange codes = FullRange(format.type);
  if (format.zero_point < codes.min || format.zero_point > codes.max) {
    return InvalidArgument(what, " zero point ", format.zero_point, " is outside ", format.type);
  }
  return {};
}

Status CheckOutputFormat(const TensorFormat& format, const char* what) {
  if (IsQuantized(format.type) && format.scale == 0) return InvalidArgument(what, " scale is 0");
  return CheckInputFormat(format, what);
}

Status CheckFloatsOrCodes(const TensorFormat& input, const TensorFormat& output) {
  const bool floats = input.type == DataType::kFloat32 && output.type == DataType::kFloat32;
  if (!floats && !(IsQuantized(input.type) && IsQuantized(output.type))) {
    return Unsupported("input is ", input.type, " and output is ", output.type,
                       "; both must be float32, or both 8-bit");
  }
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(input));
  return CheckOutputFormat(output);
}

// Not std::round: compilers narrow that to roundf, and mingw's takes the float below a half to 1.
double RoundHalfAway(float value) { return std::trunc(value + std::copysign(0.5, double{value})); }

int32_t NearestCode(float value, const TensorFormat& format) {
  const CodeRange codes = FullRange(format.type);
  const double code = RoundHalfAway(value / format.scale) + format.zero_point;
  return static_cast<int32_t>(std::clamp<double>(code, codes.min, codes.max));
}

FloatRange ActivationRange(Activation activation) {
  switch (activation) {
    case Activation::kRelu:
      return {0, INFINITY};
    case Activation::kRelu6:
      return {0, 6};
    case Activation::kReluN1To1:
      return {-1, 1};
    case Activation::kNone:
      break;
  }
  return {-INFINITY, INFINITY};
}

CodeRange ActivationRange(Activation activation, const TensorFormat& output) {
  const FloatRange range = ActivationRange(activation);
  return {NearestCode(range.min, output), NearestCode(range.max, output)};
}

}  // namespace kernsmith
