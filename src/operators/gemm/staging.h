// Copying a band of the input into scratch, for layers that a kernel cannot read in place: those
// with padding, with runs shorter than a step, or whose kernel reads a wider type.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernsmith/types.h"
#include "src/kernels/gemm/gemm_pack.h"

namespace kernsmith {

// The height or the width of a convolution, and its layout in the staged image.
struct StagedAxis {
  size_t input;
  size_t output;
  size_t window;
  size_t stride;
  size_t dilation;
  size_t pad;
  // Staging keeps the input's order and adds the padding, unless windows are so far apart or so
  // sparse that it is less work to gather each one's taps.
  bool gathered = false;

  size_t staged_stride() const { return gathered ? window : stride; }
  size_t staged_dilation() const { return gathered ? 1 : dilation; }
  // How many staged positions this many outputs read.
  size_t Extent(size_t outputs) const;
  bool ReadsPadding() const { return pad > 0 || Extent(output) > input; }
  // Sets `gathered` for bands of this many outputs.
  void ChooseLayout(size_t outputs);
};

struct Staging {
  StagedAxis height;
  StagedAxis width;
  size_t channels;
  DataType staged_type;
  int32_t zero_point;  // Of the staged type, if it is an integer.
  // From uint8 to int16; null if the input has the staged type.
  const GemmPackKernel* widen = nullptr;
};

struct StagedBand {
  const void* input;  // Input row `first_input_row`.
  size_t first_input_row;
  size_t row_begin;  // Output rows.
  size_t rows;
};

// Writes the dense image of height.Extent(band.rows) by width.Extent(width.output) pixels.
void Stage(const Staging& staging, const StagedBand& band, void* staged);

}  // namespace kernsmith
