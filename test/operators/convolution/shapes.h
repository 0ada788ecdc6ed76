// Shapes for convolution tests, chosen and random.
#pragma once

#include <cstddef>

#include "src/base/random.h"
#include "test/reference/convolution/convolution.h"

namespace kernsmith::testing {

using reference::Axis;
using reference::ConvolutionShape;

// An axis with the padding that Padding::kSame gives.
inline Axis Same(size_t input, size_t window, size_t stride = 1, size_t dilation = 1) {
  return reference::WithSamePadding({input, window, stride, dilation});
}

// Any stride and dilation, and padding that may put whole windows outside the image.
inline Axis RandomAxis(size_t window, Random& random) {
  Axis axis = {.window = window,
               .stride = random.Pick<size_t>({1, 1, 2, 3}),
               .dilation = random.Pick<size_t>({1, 1, 2, 3})};
  axis.pad_before = random.Pick<size_t>({0, 1, axis.span() / 2, axis.span() + 1});
  axis.pad_after = random.Pick<size_t>({0, 1, axis.span() / 2, axis.span() + 1});
  const size_t padding = axis.pad_before + axis.pad_after;
  axis.input = (axis.span() > padding ? axis.span() - padding : 1) + random.Int<size_t>(0, 5);
  return axis;
}

inline ConvolutionShape Dense(Axis height, Axis width, size_t inputs, size_t outputs) {
  return {.height = height, .width = width, .group_inputs = inputs, .group_outputs = outputs};
}

inline ConvolutionShape Grouped(Axis height, Axis width, size_t groups, size_t group_inputs,
                                size_t group_outputs) {
  return {1, height, width, groups, group_inputs, group_outputs};
}

inline ConvolutionShape Depthwise(Axis height, Axis width, size_t channels, size_t multiplier = 1) {
  return {1, height, width, channels, 1, multiplier, true};
}

inline ConvolutionShape Batched(size_t batch, ConvolutionShape shape) {
  shape.batch = batch;
  return shape;
}

}  // namespace kernsmith::testing
