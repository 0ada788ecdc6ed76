// The contract of the packers, which copy an operand into the type and order that a product reads.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/gemm/layout.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith {

// Which orders a packer takes. Each has a file in templates/gemm/pack.
enum class PackRoute : uint8_t {
  kElements,       // Any into any, one element at a time.
  kRuns,           // The order stays, but for the depths of a group coming together in an MK block.
  kSlabsToPanels,  // Row-major B.
  kRowsToPanels,   // Transposed B, and weights.
  kSlabsToRows,    // Transposed A, or row-major B for an inner product.
  kBlocksToTall,   // A in an MK layout, into panels as wide as a vector.
  // These copy nothing, and only find the excess of bytes.
  kRowSums,
  kBlockSums,  // Of the columns of B in MK4.
};

enum class PackConversion : uint8_t {
  kCopy32,
  kCopy16,
  kFlip8,    // Bytes, which change their signedness if the two types differ.
  kWiden8,   // Bytes to int16, less their zero point.
  kWiden16,  // f16 to f32.
};

// Takes `lines` by `depth` elements, at least 1 of each. Depths that `to` has past the end become
// 0. Lines past the end of the last panel may get any value, or be left as they are.
struct PackArgs {
  size_t lines;
  size_t depth;
  const void* source;
  const OperandLayout* from;
  void* target;
  const OperandLayout* to;

  // If the packer finds it and this is not null: for each line, the other side's zero point times
  // the sum of the line's packed codes, wrapping. For a row, its own zero point is taken off each
  // code first. For a column it is written in the product's type, as GemmArgs::column_excess.
  void* excess;
  int32_t other_zero_point;
  size_t excess_size;  // Of one value, in bytes.
};

struct GemmPackKernel {
  using Function = void(const PackArgs& args);
  static constexpr char kFamily[] = "gemm_pack";

  KernelInfo info;
  Function* run;

  PackRoute route;
  PackConversion conversion;
  // Of the MK layout, where the route looks inside a block; otherwise 1.
  uint8_t block;
  // The target's, where the route makes groups; otherwise 1.
  uint8_t group;
  // The target's width is a multiple of this; for kBlocksToTall, this itself.
  uint8_t lines;
  bool finds_excess;
};

}  // namespace kernsmith
