// The contract of the matrix multiplication kernels.
//
// Both operands are sets of lines that run along the depth K: the rows of A on the left, the
// columns of B on the right. An output is the dot product of two lines. A kernel computes a whole
// block of outputs, tile by tile, and touches nothing outside the block's operands.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/kernel_info.h"

namespace kernsmith {

// A kernel's loop nest, which decides how it wants its operands (see operand.h).
enum class MatMulForm : uint8_t {
  kPanels,    // Lanes are columns, and B is packed into panels of one tile's width.
  kUnpacked,  // Lanes are columns, and A and B are read where they lie.
  kInner,     // Lanes run along the depth and are summed at the end: for few columns.
  kNarrow,    // Lanes are a few depths of each of a few columns, and A and B are read in place.
  kBlocked,   // Lanes are consecutive outputs of an MK layout.
  kTall,      // Lanes are rows of several blocks of an MK layout. Only the kernel can pack A.
};

// Operands as the caller stores them, not transposed, for the kernel to pack before it multiplies.
// It writes through the `left`, `right` and `column_excess` of MatMulArgs, whose `columns` may be 0
// to pack A alone.
struct MatMulStaging {
  const void* left;  // Null if there is nothing to do, as is `right`.
  size_t left_stride;
  const void* right;  // In MK4 it stays in place, and only its excess is found.
  size_t right_stride;
  size_t depth;  // Without padding.

  // For bytes: 0x80 to change their signedness, and the zero point of A after that.
  uint8_t left_flip;
  uint8_t right_flip;
  uint8_t left_zero_point;
};

// Sizes are at least 1, and strides count elements. In an MK layout the strides of `left` and
// `output` lead from one block of rows to the next.
struct MatMulArgs {
  size_t rows;
  size_t columns;
  size_t depth;  // A multiple of the kernel's, except in kInner and kNarrow.
  const void* left;
  size_t left_stride;
  const void* right;
  size_t right_stride;
  void* output;
  size_t output_stride;

  // Adds to the output. Not for f16 summed in f32, which would be rounded twice.
  bool accumulate;

  // What zero points add to the sums of 8-bit operands, for the kernel to take off; either may be
  // null. The first is like one row of output (one block of rows in an MK layout), readable up
  // to a whole tile. The second has a value for each row, and is only for kQu8S32.
  const void* column_excess;
  const int32_t* row_excess;

  // kUnpacked subtracts these from kQu8S32 operands instead.
  int32_t left_zero_point;
  int32_t right_zero_point;

  const MatMulStaging* staging;  // May be null.
};

struct MatMulKernel {
  using Function = void(const MatMulArgs& args);
  static constexpr char kFamily[] = "matmul";

  KernelInfo info;
  Function* run;

  // The problem: the caller's elements, and the block size of the layout, 1 for row-major.
  DataType operand_type;
  DataType product_type;
  uint8_t block;

  MatMulForm form;

  // The elements that the kernel reads, which packing converts to, and those that it sums in.
  DataType left_type;
  DataType right_type;
  DataType sum_type;

  // The tile.
  uint8_t rows;
  uint8_t columns;
  uint8_t depth;
  // Rows that are left over go in strips of these heights, and then singly.
  uint8_t middle_strip;
  uint8_t short_strip;

  uint8_t lanes;  // Sums in a vector.
  uint8_t group;  // Adjacent depths whose products go into one lane at a time.

  // Which operands the kernel takes through MatMulStaging.
  bool stages_left;
  bool stages_right;

  // The kernel adds 128 to left elements as it loads them, which makes a column excess.
  bool biases_left;
  // Pairs of products are summed in 16 bits, so one operand must hold no -128.
  bool sums_pairs_in_16_bits;

  // The time of one vector's multiply-accumulate, in tenths of a 256-bit fused one.
  uint8_t product_tenths;
};

using MatmulKernel = MatMulKernel;  // As the generator spells it.

}  // namespace kernsmith
