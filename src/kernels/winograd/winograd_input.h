// The input transform of Winograd's F(m, 3), for one row of tiles.
//
// A tile of m x m outputs reads a patch of (m + 2) x (m + 2) pixels. The kernel turns each channel
// of a patch d into B' d B, whose elements are the tile's positions, counted in row-major order.
// docs/families/winograd.md gives the matrices.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith {

inline constexpr size_t kLargestWinogradPatch = 6;

// Strides count elements. No count is 0.
struct WinogradInputArgs {
  // Pixel 0 of each row of the patches. A row of padding holds the number 0.
  const void* rows[kLargestWinogradPatch];
  size_t width;
  size_t channels;  // At least the kernel's.
  // The left column of the first patch. Columns outside the image read the number 0.
  ptrdiff_t first_column;
  size_t tiles;

  void* output;  // Floats, or int16 from codes.
  size_t tile_stride;
  size_t position_stride;

  // A code stands for (byte ^ flip) - zero_point.
  uint8_t flip;
  uint8_t zero_point;
};

struct WinogradInputKernel {
  using Function = void(const WinogradInputArgs& args);
  static constexpr char kFamily[] = "winograd_input";

  KernelInfo info;
  Function* run;
  DataType output_type;
  uint8_t tile;      // m.
  uint8_t channels;  // In a step.
};

}  // namespace kernsmith
