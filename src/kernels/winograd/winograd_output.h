// The output transform of Winograd's F(m, 3) and the layer's epilogue, for one row of tiles.
//
// The kernel turns each channel of a tile's (m + 2) x (m + 2) sums s into the m x m pixels A' s A.
// Integer sums are a multiple of the convolution's, modulo 2^32, and the kernel divides exactly.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"
#include "src/kernels/requantize/params.h"

namespace kernsmith {

inline constexpr size_t kLargestWinogradTile = 4;

// What follows the transform, and what it reads for each step of channels, one plane after another.
enum class WinogradEpilogue : uint8_t {
  kClamp,       // Floats to floats. Float biases.
  kDequantize,  // int32 to floats. Float biases, then float scales.
  kRequantize,  // int32 to codes. int32 biases, then the scales as PackScales leaves them.
};

// Strides count elements. No count is 0.
struct WinogradOutputArgs {
  const void* sums;  // Readable to the end of the last step of channels.
  size_t tile_stride;
  size_t position_stride;
  size_t channels;
  const void* planes;

  // The first pixel in each row of the tiles, or null for a row that is not wanted.
  void* rows[kLargestWinogradTile];
  size_t width;  // The last tile may be cut short.
  size_t pixel_stride;

  OutputParams codes;  // kRequantize.
  float min;           // The other two.
  float max;
  float input_scale;  // kDequantize.
};

struct WinogradOutputKernel {
  using Function = void(const WinogradOutputArgs& args);
  static constexpr char kFamily[] = "winograd_output";

  KernelInfo info;
  Function* run;
  WinogradEpilogue epilogue;
  uint8_t tile;      // m.
  uint8_t channels;  // In a step.
};

}  // namespace kernsmith
