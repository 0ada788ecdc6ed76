// The contract of every matrix product kernel: output = epilogue(left x right).
//
// Both sides are sets of lines that run along the depth: the rows on the left, the columns on the
// right. A sum is the dot product of two lines. A kernel computes a whole block of outputs, tile by
// tile, and touches nothing outside the block's operands.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"
#include "src/kernels/kernel_info.h"
#include "src/kernels/requantize/params.h"

namespace kernsmith {

// A kernel's loop nest, which decides how it wants its operands (see problem.h).
enum class GemmForm : uint8_t {
  kWindows,   // As kPanels, but rows are windows of an image, and there is an epilogue.
  kPanels,    // Lanes are columns, and the right side is packed into panels of one tile's width.
  kUnpacked,  // Lanes are columns, and both sides are read where they lie.
  kInner,     // Lanes run along the depth and are summed at the end: for few columns.
  kNarrow,    // Lanes are a few depths of each of a few columns, and both sides are read in place.
  kBlocked,   // Lanes are consecutive outputs of an MK layout.
  kTall,      // Lanes are rows of several blocks of an MK layout.
};

// What becomes of a finished sum. Each has a file in templates/gemm/epilogues.
enum class Epilogue : uint8_t {
  kNone,
  kClamp,         // Floats, with a bias.
  kRequantize,    // To 8-bit codes.
  kRequantize16,  // To int16 codes, from sums that are exact beyond 32 bits.
};

// What an epilogue needs that is the same for every column.
struct EpilogueParams {
  // Those that requantize.
  OutputParams codes;
  // The codes span their whole type from the zero point up, as after most ReLUs, and no scale
  // needs the overflow guard. The epilogue is then shorter.
  bool only_saturates;
  // Those that give floats.
  float min;
  float max;
};

// How kWindows finds its rows in an image, where they are never copied. The rows come in lines of
// `line_rows`, and a table of offsets from a row's start lists its steps, each of the tile's depth.
// The table alone makes windows, dilation, groups and depths that are no multiple of the step.
struct GemmWindows {
  size_t line_rows;
  size_t line_stride;
  // For each panel, `steps_stride` apart: the number of steps, then their offsets.
  const uint32_t* steps;
  size_t steps_stride;
};

// Sizes are at least 1, and strides count elements. In an MK layout the strides of `left` and
// `output` lead from one block of rows to the next.
struct GemmArgs {
  size_t rows;
  size_t columns;
  size_t depth;  // A multiple of the tile's, except in kInner and kNarrow.
  const void* left;
  size_t left_stride;
  const void* right;
  size_t right_stride;
  void* output;
  size_t output_stride;

  // Carries on from the sums in the output, which must be of their type.
  bool accumulate;

  // What zero points add to the sums of 8-bit operands, for the kernel to take off; either may be
  // null. The first is like one row of output (one block of rows in an MK layout), readable up
  // to a whole tile. The second has a value for each row.
  const void* column_excess;
  const int32_t* row_excess;

  // kUnpacked subtracts these from uint8 operands instead.
  int32_t left_zero_point;
  int32_t right_zero_point;

  // Memory that the next call will read, or null. A kernel may prefetch from it, moving on by the
  // stride at each step of a tile.
  const void* upcoming;
  size_t upcoming_stride;

  // Only for kWindows.
  GemmWindows windows;
  const EpilogueParams* epilogue;
  // For each panel: its columns' biases in whole vectors, then their scales.
  const void* column_params;
};

inline constexpr size_t kMostCostTables = 8;

struct GemmTile {
  GemmForm form;
  Epilogue epilogue = Epilogue::kNone;

  // The problem: the caller's left elements and outputs, and the block size of the layout.
  DataType input;
  DataType output;
  uint8_t block = 1;  // Row-major.

  // The elements that the kernel reads, which packing converts to, and those that it sums in.
  DataType left;
  DataType right;
  DataType sum;

  uint8_t rows;     // MR
  uint8_t columns;  // NR
  uint8_t depth;
  // Rows that are left over go in strips of these heights, and then singly. kWindows has no strips
  // but whole ones.
  uint8_t middle_strip = 0;
  uint8_t short_strip = 0;

  uint8_t lanes;  // Sums in a vector.
  uint8_t group;  // Adjacent depths whose products go into one lane at a time.

  // A column has two lanes, which are added at the end.
  bool splits = false;
  // A tile of kWindows is two strips, each of up to half its rows from one line. The rows of a call
  // must be whole lines.
  bool by_lines = false;
  // The right side is stored narrower than it is multiplied, to spare the memory.
  bool widens_right = false;
  // The kernel adds 128 to left elements as it loads them, which makes a column excess.
  bool biases_left = false;
  // Pairs of products are summed in 16 bits, so one operand must hold no -128.
  bool sums_pairs_in_16_bits = false;

  // In hundredths of a cycle: the time that one vector's multiply-accumulate takes of the core, and
  // the time until its sum can be added to again.
  uint16_t product_cost;
  uint16_t latency = 400;

  // For each table in specs/costs, in tenths of a cycle; 0 where the estimate has to do.
  struct Timing {
    uint16_t step;
    uint16_t rest_of_tile;
  } timings[kMostCostTables] = {};
};

using GemmFunction = void(const GemmArgs& args);

// A kernel of any of the families.
struct AnyGemmKernel {
  const KernelInfo* info = nullptr;
  GemmFunction* run = nullptr;
  const GemmTile* tile = nullptr;
};

template <const char* kName>
struct GemmKernel {
  using Function = GemmFunction;
  static constexpr const char* kFamily = kName;

  KernelInfo info;
  Function* run;
  GemmTile tile;

  constexpr operator AnyGemmKernel() const { return {&info, run, &tile}; }
};

}  // namespace kernsmith
