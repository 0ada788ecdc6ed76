// Where a convolution's windows lie on an image.
#pragma once

#include <cstddef>

#include "kernsmith/convolution.h"
#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// The pixels that a dilated window spans.
size_t Extent(const WindowAxis& axis);

// A batch as a plan sees it, in which a pointwise convolution's images make a single tall one.
struct BatchGeometry {
  ImageSize output;
  size_t images = 0;
  ConvolutionGeometry image;
};

// Every window size, stride and dilation must be at least 1. A hybrid convolution scales each image
// on its own, and so does not `join_images`.
Result<BatchGeometry> ResolveGeometry(const ConvolutionParams& params, ImageSize input,
                                      bool join_images = false);

}  // namespace kernsmith
