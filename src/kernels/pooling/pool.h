// The contract of the kernels that reduce windows of NHWC pixels, channel by channel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

enum class PoolOperation {
  kAverageCodes,  // 8-bit.
  kMaxCodes,
  kAverageShorts,  // int16. Ties round away from zero. At most kMaxAveragedShorts cells.
  kMaxShorts,
  kAverageFloats,
  kAverageManyFloats,  // A compensated sum, whose error does not grow with the window.
  kMaxFloats,
  kArgMaxFloats,  // The maximum, and its place.
};

constexpr size_t kMaxAveragedShorts = size_t{1} << 15;
constexpr size_t kMaxPlaces = size_t{1} << 24;  // Floats count whole numbers up to here.

// An average is the sum times `scale`. A maximum ignores NaN. Both are then clamped.
struct FloatPoolParams {
  float scale;
  float min;
  float max;
};

// One kernel serves int8 and uint8: it works on unsigned codes, and XORs each byte with a flip
// (0x80 for int8, otherwise 0) on the way in and out.
struct CodePoolParams {
  uint8_t input_flip;
  uint8_t output_flip;
  uint8_t min;
  uint8_t max;

  // An average is formed from the sum in TensorFlow Lite's fixed point:
  //   x = (sum + bias) << left_shift, which must be below 2^30 in magnitude;
  //   y = x * multiplier / 2^31, rounded with ties up;
  //   zero_point + y / 2^right_shift, rounded with ties away from zero.
  int32_t bias;
  int32_t left_shift;
  int32_t multiplier;   // Not negative.
  int32_t right_shift;  // From 0 to 31.
  int32_t zero_point;
};

struct ShortPoolParams {
  int16_t min;
  int16_t max;
};

// The place of a cell is `first + row * row_step + column`, below kMaxPlaces. Of equal cells, the
// first wins.
struct PlaceParams {
  float* output;  // Laid out as the other output.
  size_t first;
  size_t row_step;
};

// Reduces `pixels` windows of `rows` by `columns` cells into as many dense output pixels. Strides
// count elements. No size is 0. The operator clips windows to the image, so there is no padding.
// The gaps between cells may be read.
struct PoolArgs {
  const void* input;
  void* output;
  size_t channels;
  size_t pixels;
  size_t pixel_stride;
  size_t rows;
  size_t row_stride;
  size_t columns;
  size_t column_stride;
  FloatPoolParams floats;
  CodePoolParams codes;
  ShortPoolParams shorts;
  PlaceParams places;
};

struct PoolKernel {
  using Function = void(const PoolArgs& args);
  static constexpr char kFamily[] = "pool";
  KernelInfo info;
  Function* run;
  PoolOperation operation;
  size_t channels;  // In one step of the main loop.
};

}  // namespace kernsmith
