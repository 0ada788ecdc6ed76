// Quantized rows times weights of 8, 4 or 2 bits, scaled to floats:
// output = clamp(left x right + addend). docs/families/lowbit.md draws the packed layout.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"
#include "src/kernels/kernel_info.h"
#include "src/kernels/lowbit/rows.h"

namespace kernsmith {

// No size is 0.
struct LowbitGemmArgs {
  size_t rows;
  size_t columns;
  size_t depth;  // A multiple of the layout's step.
  size_t block;  // The depth that shares a scale, if the layout has blocks.
  // Each row's codes. With blocks, its chunks' corrections follow the last code.
  const void* left;
  size_t left_stride;  // In bytes.
  const RowQuantization* quantization;
  size_t quantization_stride;  // 0 if the rows share one.
  const void* panels;
  size_t panel_bytes;
  // May be null, or the output. With a stride of 0 it is a bias.
  const float* addend;
  size_t addend_stride;
  float* output;
  size_t output_stride;
  float min;
  float max;
  void* scratch;  // LowbitScratchBytes of the kernel.
};

// Kernels with the same layout read the same rows and the same panels.
struct LowbitLayout {
  DataType left;
  uint8_t bits;
  bool blocks;      // A float16 scale for each block of a column, not a float for all of it.
  uint8_t columns;  // NR.
  uint8_t group;    // Adjacent weights of a column that one instruction multiplies.
  uint8_t step;     // The depth is padded to a multiple of this.

  bool operator==(const LowbitLayout&) const = default;
};

struct LowbitGemmKernel {
  using Function = void(const LowbitGemmArgs& args);
  static constexpr char kFamily[] = "lowbit_gemm";

  KernelInfo info;
  Function* run;
  uint8_t rows;  // MR.
  LowbitLayout layout;
  bool unpacks;  // It brings each panel's planes out into scratch, once for all the rows.
};

}  // namespace kernsmith
