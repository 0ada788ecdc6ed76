// The contract of the 8-bit row depthwise kernels.
//
// A vector of bytes holds `channels` channels from each of `rows` image rows, so narrow
// tiles still fill it. Its sums take four vectors of int32, called planes. Each 16 bytes give
// their first four to plane 0, the next four to plane 1, and so on: that is the order in which
// interleaving leaves them, and the one that saturating packs undo.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/dwrows/row_walk.h"
#include "src/kernels/kernel_info.h"
#include "src/kernels/requantize/params.h"

namespace kernsmith {

static constexpr size_t kRowPlanes = 4;

// A packed block is, plane by plane within each part:
//
//   bias        int32, less the input zero point times the sum of the weights
//   scales      as PackScales leaves them
//   weights     [window column][group of window rows][plane][lane][row in the group], less their
//               zero point; rows past the window hold 0
//
// Weights are int16, except in groups of four, which are int8. A weight less its zero point may
// not fit that, so it is clipped. The last row of the last group repeats the window's middle row,
// where the largest weights mostly are, and takes what it can of the excess. The block goes on:
//
//   mask        a uint32, padded to a vector: bit 4 * i + plane says that set i is not all 0 there
//   remainders  up to two more sets of weights, which hold what the clipping took off
struct Qs8DwrowsArgs {
  RowWalk walk;
  int32_t input_zero_point;  // Also fills walk.padding_row.
  OutputParams output;
  bool guarded;  // Some scale needs the overflow guard.
  // Allows the shortest epilogue. The output has the input's type and spans it, with the zero point
  // at the bottom, as ReLU leaves it; and `guarded` is false.
  bool rectified;
};

struct Qs8DwrowsKernel {
  using Function = void(const Qs8DwrowsArgs& args);
  static constexpr char kFamily[] = "qs8_dwrows";
  KernelInfo info;
  Function* run;
  uint8_t window;  // Square, and never dilated.
  uint8_t stride;  // The same along both axes.
  uint8_t rows;    // Output rows in one sweep. Fewer work too, but take as long.
  uint8_t channels;
  DataType input_type;
  uint8_t group;  // How many window rows one multiplication sums: 1, 2 or 4.
};

}  // namespace kernsmith
