// The contract of the kernels that resize a tile of an NHWC image bilinearly.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

// By what the images hold: f32, 8-bit codes or int16 codes.
enum class ResizeOperation { kFloats, kBytes, kShorts };

// An output row or column lies `fraction` of the way between two of the input's, which start
// `low` and `high` elements into the input. `low` is at most `high`.
struct ResizeTap {
  size_t low;
  size_t high;
  float fraction;
};

// The most that `column_count * channels` may be. Two such rows of floats stay in the L1 cache.
constexpr size_t kMaxResizeTileRow = 2048;

// Every operation rounds to f32 and none is fused, so that all ISAs give the same bytes:
//
//   across(row) = input[row + column.low] * (1 - column.fraction)
//               + input[row + column.high] * column.fraction
//   value = across(row.low) * (gain * (1 - row.fraction)) + across(row.high) * (gain *
//   row.fraction)
//
// Floats store the value. Codes add `offset`, after which the magnitude must be below 2^31. Then
// int16 rounds to nearest-even and saturates; 8 bits round toward zero and saturate to uint8.
struct ResizeArgs {
  const void* input;
  size_t input_size;  // How many elements may be read, whether a tap names them or not.
  void* output;       // A row of the tile is dense.
  size_t output_stride;
  const ResizeTap* rows;
  size_t row_count;
  const ResizeTap* columns;
  size_t column_count;
  size_t channels;  // Not 0.
  float gain;
  float offset;
  // XORed into each 8-bit code, which is unsigned in between: 0x80 for int8, otherwise 0.
  uint8_t input_flip;
  uint8_t output_flip;
};

struct ResizeKernel {
  using Function = void(const ResizeArgs& args);
  static constexpr char kFamily[] = "resize";
  KernelInfo info;
  Function* run;
  ResizeOperation operation;
};

}  // namespace kernsmith
