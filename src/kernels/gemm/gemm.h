// The contract of the convolution GEMM kernels: output = stage(bias + input x weights).
//
// A kernel reads activations where they lie. A row is an output pixel, and a table of offsets from
// the row's start lists its steps, each `depth` adjacent elements. The table alone makes windows,
// dilation, groups and depths that are no multiple of the step, so a kernel has one inner loop.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"
#include "src/kernels/kernel_info.h"
#include "src/kernels/requantize/params.h"

namespace kernsmith {

// Where the rows start: `lines` lines of `line_rows` rows each. Strides count elements.
struct GemmRows {
  const void* first;
  size_t lines;
  size_t line_rows;
  size_t line_stride;
  size_t row_stride;
};

// What the output stages need.
struct GemmOutputParams {
  // qs8_gemm.
  OutputParams codes;
  // The codes span their whole type from the zero point up, as after most ReLUs, and no scale
  // needs the overflow guard. The stage is then shorter.
  bool only_saturates;
  // f32_gemm and hybrid_gemm.
  float min;
  float max;
  // hybrid_gemm.
  float input_scale;
};

// No size is 0.
struct GemmArgs {
  GemmRows rows;
  size_t columns;
  // One panel for each `tile.columns` columns: biases in whole vectors, then each step's weights as
  // [depth / group][columns][group], then for each vector of columns what the output stage reads.
  const void* panels;
  // For each panel, `steps_stride` apart: the number of steps, then their offsets.
  const uint32_t* steps;
  size_t steps_stride;
  void* output;
  size_t output_stride;
  const GemmOutputParams* params;
};

struct GemmTile {
  uint8_t rows;
  uint8_t columns;
  uint8_t depth;
  uint8_t group;  // Adjacent elements of a column that are packed together.
  uint8_t lanes;
  // The activations' type. If `left` is wider, the caller widens them first.
  DataType input;
  DataType left;
  DataType right;  // Of the packed weights.
  // Rough times, in tenths of a cycle, of one step and of starting and storing one tile. They only
  // rank kernels.
  uint16_t step_cost;
  uint16_t tile_cost;
};

using GemmFunction = void(const GemmArgs& args);

// The descriptor of each of the three families, which differ only in their output stage.
template <const char* kName>
struct GemmKernel {
  using Function = GemmFunction;
  static constexpr const char* kFamily = kName;

  KernelInfo info;
  Function* run;
  GemmTile tile;
};

}  // namespace kernsmith
