// Facts about 8-bit codes that every operator needs.
#pragma once

#include <cstdint>

#include "kernsmith/status.h"
#include "kernsmith/types.h"

namespace kernsmith {

constexpr bool IsQuantized(DataType type) {
  return type == DataType::kInt8 || type == DataType::kUint8;
}

// An int16 tensor holds codes only if it has a scale; otherwise it holds plain integers.
constexpr bool IsInt16Codes(const TensorFormat& format) {
  return format.type == DataType::kInt16 && format.scale != 0;
}

// An inclusive range of codes.
struct CodeRange {
  int32_t min;
  int32_t max;
};

struct FloatRange {
  float min;
  float max;
};

// Of int8, uint8 or int16.
constexpr CodeRange FullRange(DataType type) {
  if (type == DataType::kInt16) return {INT16_MIN, INT16_MAX};
  return type == DataType::kInt8 ? CodeRange{-128, 127} : CodeRange{0, 255};
}

// The same numbers in codes of `type`: flipping a code's top bit moves the zero point by 128.
constexpr TensorFormat Recode(TensorFormat format, DataType type) {
  return {type, format.scale, format.zero_point - FullRange(format.type).min + FullRange(type).min};
}

// XORed with an 8-bit code of this type, it gives the uint8 code of the same number.
constexpr uint8_t FlipToUnsigned(DataType type) { return type == DataType::kInt8 ? 0x80 : 0; }

// Refuse a negative or non-finite scale and a zero point outside the type; for an output, a scale
// of 0 too. Formats without codes pass. `what` names the tensor in the message.
Status CheckInputFormat(const TensorFormat& format, const char* what = "input");
Status CheckOutputFormat(const TensorFormat& format, const char* what = "output");

// Wants two valid formats, both float32 or both 8-bit. The 8-bit types may differ.
Status CheckFloatsOrCodes(const TensorFormat& input, const TensorFormat& output);

// The nearest whole number, with ties away from zero.
double RoundHalfAway(float value);

// The code nearest to `value`, saturating. The format's scale must be above 0.
int32_t NearestCode(float value, const TensorFormat& format);

// What an activation lets through. Without one, the float range is infinite.
FloatRange ActivationRange(Activation activation);
CodeRange ActivationRange(Activation activation, const TensorFormat& output);

}  // namespace kernsmith
