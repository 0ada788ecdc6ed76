// Depthwise convolution of one vector of channels, through a padded copy of just those channels.
//
// The copy is a *plane*: a vector for each pixel, with nothing between them. Large windows thus
// stay in the cache however many channels the image has. Two tables of offsets into the plane make
// any window, stride and dilation, and the copying makes the depth multiplier.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith {

inline constexpr size_t kMostPlaneLanes = 16;

// The plane is `height` by `width` pixels. Those from (top, left) on come from the input, which may
// have none, and the others are 0.
struct PlaneLayout {
  size_t height;
  size_t width;
  size_t top;
  size_t left;
  size_t input_height;
  size_t input_width;
};

// Strides and offsets count elements.
struct DwplaneArgs {
  PlaneLayout layout;
  void* plane;  // Scratch, of 32-bit lanes.

  const void* input;
  size_t input_row_stride;
  size_t input_pixel_stride;
  // The element of a pixel that each lane reads. It starts at 0, and rises by 0 or 1 a lane.
  uint8_t lane_sources[kMostPlaneLanes];

  // Output p sums plane[pixel_offsets[p] + tap_offsets[t]] times weight t. Neither count is 0.
  size_t pixels;
  const uint32_t* pixel_offsets;  // Valid ones up to a multiple of the kernel's `pixels`.
  size_t taps;
  const uint32_t* tap_offsets;
  // Each of these has a value for every lane:
  //   float32   the biases, then the weights of each tap
  //   int16     the biases and the multipliers as doubles, then the weights of each tap as int32
  const void* packed;

  void* output;
  size_t output_stride;
  size_t channels;  // The lanes to store.

  // An int16 output is floor((sum + bias) * multiplier + 1/2) + zero point, before the clamp.
  int32_t input_zero_point;
  int32_t output_zero_point;
  float min;
  float max;
};

struct DwplaneKernel {
  using Function = void(const DwplaneArgs& args);
  static constexpr char kFamily[] = "dwplane";

  KernelInfo info;
  Function* run;
  DataType type;  // Of the input and the output.
  uint8_t pixels;
  uint8_t lanes;
};

}  // namespace kernsmith
