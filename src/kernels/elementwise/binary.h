// The contract of the binary elementwise kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/binary_op.h"
#include "src/kernels/kernel_info.h"
#include "src/kernels/requantize/params.h"

namespace kernsmith {

// What one call asks for, as a set of bits.
enum BinaryFlags : uint8_t {
  kVectorVector = 0,
  kScalarA = 1,  // At most one operand is a scalar.
  kScalarB = 2,
  kClamped = 4,
};

// An 8-bit sum as (bias + 256 * (a * a_weight + b * b_weight)) >> shift, on int8 codes. uint8
// kernels move their codes into that range, so both types give the same numbers.
struct LinearSum {
  int16_t a_weight;
  int16_t b_weight;
  int32_t bias;
  int32_t shift;  // 16 to 30; or 0 if the scales are too far apart for this form.

  // For tflite mode. The fine weights, from 0 to 255, are the next 8 bits of the weights. With
  // them the sum rounds as the reference does, provided that it has one of `sure_bits`.
  int16_t a_fine_weight;
  int16_t b_fine_weight;
  int32_t sure_bits;
};

// Rescales a product p of two codes exactly, without leaving 32 bits:
// (p * high + (p * low >> kProductSplit) + rounding) >> shift.
struct SplitScale {
  int32_t high;
  int32_t low;
  int32_t rounding;
  int32_t negative_rounding;  // What tflite mode uses instead where p is negative.
  int32_t shift;
};
constexpr int kProductSplit = 12;

// TensorFlow Lite shifts codes left by this much before it brings them to a common scale.
constexpr int kSumHeadroom = 20;
constexpr int kSquaredDifferenceHeadroom = 7;

// One channel from PackScales.
struct PackedScale {
  int32_t words[kScalePlanes];
};

// From MakeBinaryKernelParams. An operation sets only what its kernels read.
struct BinaryKernelParams {
  // The clamp: for floats, and for integers or codes.
  float real_min;
  float real_max;
  int32_t min;
  int32_t max;

  int32_t a_zero_point;
  int32_t b_zero_point;
  int32_t output_zero_point;

  PackedScale a_scale;
  PackedScale b_scale;
  PackedScale output_scale;
  float real_scale;  // Of a quotient, or of a product in fp32 mode.
  SplitScale product_scale;

  LinearSum sum;
  int32_t b_sign;  // -1 turns addition into subtraction.

  // Whether the scales are beyond the kernel, which then calls CombineAtAnyScale.
  bool needs_real_arithmetic;
  BinaryOp op;
  float a_unit;  // The scales of the three formats.
  float b_unit;
  float output_unit;
};

struct BinaryKernel {
  // Any count, 0 included. The output may be a vector operand.
  using Function = void(size_t count, const void* a, const void* b, void* output,
                        const BinaryKernelParams& params, unsigned flags);
  static constexpr char kFamily[] = "binary";

  KernelInfo info;
  Function* run;
  BinaryOp op;
  DataType type;
  uint16_t tile;
  // An 8-bit addition that does not requantize serves both fp32 and rndnu, but not tflite.
  bool is_linear_sum;
};

// Rounds the real result, ties up, one element at a time. T is int8_t, uint8_t or int16_t.
template <class T>
void CombineAtAnyScale(size_t count, const void* a, const void* b, void* output,
                       const BinaryKernelParams& params, unsigned flags);

}  // namespace kernsmith
