// Packs weights into the panels that lowbit_gemm reads.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/lowbit/lowbit_gemm.h"

namespace kernsmith {

// Some or all of the depth of a matrix [columns, depth] of two's complement codes, which are
// packed with the first in a byte's lowest bits and no padding between columns.
struct LowbitSource {
  size_t columns;
  size_t depth;
  const void* codes;
  size_t first;   // The index of the first column's first code.
  size_t stride;  // In codes.
  // Each column's scale, or those of its blocks, which are rounded to float16.
  const float* scales;
  size_t scale_stride;  // From one column to the next.
  size_t block;         // Whole chunks, if the layout has blocks.
};

// What packing adds to each weight.
constexpr int32_t WeightOffset(const LowbitLayout& layout) {
  return layout.bits == 8 ? 0 : 1 << (layout.bits - 1);
}

size_t LowbitPanelBytes(const LowbitLayout& layout, size_t depth, size_t block);

size_t LowbitScratchBytes(const LowbitGemmKernel& kernel, size_t depth);

// Writes one panel for each `layout.columns` columns.
void PackLowbitPanels(const LowbitLayout& layout, const LowbitSource& source, std::byte* panels);

}  // namespace kernsmith
