// The shapes on which every row depthwise kernel is checked.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "src/base/random.h"
#include "src/kernels/dwrows/row_walk.h"
#include "test/reference/convolution/convolution.h"

namespace kernsmith::testing {

// The kernel computes `blocks` tiles of channels, from `first_channel`, and must leave the others.
struct RowCase {
  reference::ConvolutionShape shape;
  size_t first_channel;
  size_t blocks;
  size_t end_channel;

  bool Computes(size_t output_index) const;
  // All but the packed weights.
  RowWalk Walk(size_t element_bytes, const void* input, void* output, const void* padding) const;
  std::string Describe() const;
};

// Sizes from one pixel to past two sweeps, and padding from none to wider than the window.
std::vector<RowCase> RowCases(size_t window, size_t stride, size_t rows, size_t channels,
                              Random& random);

}  // namespace kernsmith::testing
