// Convolution as it is defined: nested loops, and nothing in common with the kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace kernsmith::reference {

// The height or the width of a convolution.
struct Axis {
  size_t input = 1;
  size_t window = 1;
  size_t stride = 1;
  size_t dilation = 1;
  size_t pad_before = 0;
  size_t pad_after = 0;

  size_t span() const { return (window - 1) * dilation + 1; }
  size_t output() const { return (pad_before + input + pad_after - span()) / stride + 1; }
};

// Returns `axis` padded so that it has ceil(input / stride) outputs.
Axis WithSamePadding(Axis axis);

// Activations are NHWC. Weights are [output channels, window height, window width, group inputs],
// or [window height, window width, output channels] if `depthwise`, when a group has one input and
// `group_outputs` is the depth multiplier. A fully connected layer is a batch of 1x1 images.
struct ConvolutionShape {
  size_t batch = 1;
  Axis height;
  Axis width;
  size_t groups = 1;
  size_t group_inputs = 1;
  size_t group_outputs = 1;
  bool depthwise = false;

  size_t input_channels() const { return groups * group_inputs; }
  size_t output_channels() const { return groups * group_outputs; }
  size_t input_size() const { return batch * height.input * width.input * input_channels(); }
  size_t output_size() const {
    return batch * height.output() * width.output() * output_channels();
  }
  // How many products one output sums.
  size_t depth() const { return height.window * width.window * group_inputs; }
  size_t weight_size() const { return depth() * output_channels(); }
};

// Returns bias + sum((x - input_zero_point) * (w - weight_zero_point)) modulo 2^32 for each output.
// Codes are held as int32_t so that int8 and uint8 share one path. `bias` may be empty.
std::vector<int32_t> ConvolveCodes(const ConvolutionShape& shape, const std::vector<int32_t>& input,
                                   int32_t input_zero_point, const std::vector<int32_t>& weights,
                                   int32_t weight_zero_point, const std::vector<int32_t>& bias);

// A result in double precision, and how far from it a correct float kernel may be.
struct BoundedValue {
  double value = 0;
  double tolerance = 0;
};

// Returns the outputs before any activation. `bias` may be empty.
std::vector<BoundedValue> ConvolveFloats(const ConvolutionShape& shape,
                                         const std::vector<float>& input,
                                         const std::vector<float>& weights,
                                         const std::vector<float>& bias);

// As ConvolveFloats, for int8 weights with one scale an output channel. Each image is first
// quantized by its own range.
std::vector<BoundedValue> ConvolveHybrid(const ConvolutionShape& shape,
                                         const std::vector<float>& input,
                                         const std::vector<int32_t>& weights,
                                         const std::vector<float>& weight_scales,
                                         const std::vector<float>& bias, bool symmetric);

}  // namespace kernsmith::reference
