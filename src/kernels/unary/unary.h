// The contract of the kernels that map one array to another of the same length.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

// From f32 to f32, unless noted. docs/families/elementwise.md states the errors.
enum class UnaryOperation {
  kAbs,
  kNegate,
  kSign,  // -1, 0 or 1. NaN passes.
  kSquare,
  kSqrt,
  kRsqrt,
  kExp,
  kLog,
  kSin,
  kCos,
  kClamp,      // To [min, max]. NaN passes.
  kLeakyRelu,  // x if it is positive, otherwise scale * x.
  kElu,
  kHardSwish,
  kLogistic,
  kTanh,
  kSilu,        // x * logistic(x), with the bytes of those two operations.
  kGelu,        // The form with erf.
  kCubicSwish,  // x * logistic(scale * x + cubic * x^3). GELU's form with tanh is one.
  kFromFloat16,
  kToFloat16,  // This and kToBfloat16 round to nearest-even.
  kFromBfloat16,
  kToBfloat16,
  kFromInt32,
  kToInt32,       // Toward zero, saturating. NaN gives the largest.
  kQuantize16,    // As kQuantize, to int16.
  kDequantize16,  // int16 to f32: scale * (code - zero_point).
  kQuantize,      // f32 to bytes: x / scale, clamped to [min, max], rounded with ties away from
                  // zero, plus zero_point. NaN counts as 0. The bounds are whole numbers.
  kDequantize,    // Bytes to f32: scale * ((byte ^ flip) - zero_point).
  kLookup,        // Bytes: table[byte].
};

// The bytes of an element on each side.
struct UnarySizes {
  size_t input;
  size_t output;
};

static constexpr UnarySizes ElementSizes(UnaryOperation operation) {
  using enum UnaryOperation;
  switch (operation) {
    case kFromFloat16:
    case kFromBfloat16:
    case kDequantize16:
      return {2, 4};
    case kToFloat16:
    case kToBfloat16:
    case kQuantize16:
      return {4, 2};
    case kQuantize:
      return {4, 1};
    case kDequantize:
      return {1, 4};
    case kLookup:
      return {1, 1};
    default:
      return {4, 4};
  }
}

inline constexpr size_t kByteValues = 256;

// Each operation reads only the fields that it names.
struct UnaryParams {
  float min;
  float max;
  float scale;
  float cubic;
  int32_t zero_point;
  uint8_t flip;
  uint8_t table[kByteValues];
};

// `count` is not 0. The output may be the input if their elements have the same size.
struct UnaryArgs {
  const void* input;
  void* output;
  size_t count;
  const UnaryParams* params;
};

struct UnaryKernel {
  using Function = void(const UnaryArgs& args);
  static constexpr char kFamily[] = "unary";
  KernelInfo info;
  Function* run;
  UnaryOperation operation;
  size_t tile;  // Elements in one step of the main loop.
};

}  // namespace kernsmith
