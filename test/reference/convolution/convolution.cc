#include "test/reference/convolution/convolution.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "test/reference/lowbit/lowbit.h"

namespace kernsmith::reference {
namespace {

// Finds the input under one tap of one output's window. Returns false if it is padding.
bool FindInput(const Axis& axis, size_t output, size_t tap, size_t& input) {
  const size_t padded = output * axis.stride + tap * axis.dilation;
  input = padded - axis.pad_before;
  return padded >= axis.pad_before && input < axis.input;
}

// Calls visit(output, input, weight) with the indices of each product between two pixels.
template <typename Visit>
void ForEachChannelPair(const ConvolutionShape& shape, size_t output_pixel, size_t input_pixel,
                        size_t tap, Visit visit) {
  for (size_t channel = 0; channel < shape.output_channels(); ++channel) {
    const size_t group = channel / shape.group_outputs;
    for (size_t i = 0; i < shape.group_inputs; ++i) {
      visit(output_pixel * shape.output_channels() + channel,
            input_pixel * shape.input_channels() + group * shape.group_inputs + i,
            shape.depthwise ? tap * shape.output_channels() + channel
                            : channel * shape.depth() + tap * shape.group_inputs + i);
    }
  }
}

// Calls visit(output, input, weight) with the indices of every product. Padding adds nothing.
template <typename Visit>
void ForEachProduct(const ConvolutionShape& shape, Visit visit) {
  const Axis& height = shape.height;
  const Axis& width = shape.width;
  const size_t image_pixels = height.output() * width.output();
  for (size_t pixel = 0; pixel < shape.batch * image_pixels; ++pixel) {
    const size_t image = pixel / image_pixels;
    for (size_t tap = 0; tap < height.window * width.window; ++tap) {
      size_t y = 0;
      size_t x = 0;
      if (FindInput(height, pixel % image_pixels / width.output(), tap / width.window, y) &&
          FindInput(width, pixel % width.output(), tap % width.window, x)) {
        ForEachChannelPair(shape, pixel, (image * height.input + y) * width.input + x, tap, visit);
      }
    }
  }
}

template <typename T>
T BiasOf(const std::vector<T>& bias, size_t output) {
  return bias.empty() ? T{0} : bias[output % bias.size()];
}

}  // namespace

Axis WithSamePadding(Axis axis) {
  const size_t outputs = (axis.input + axis.stride - 1) / axis.stride;
  const size_t covered = (outputs - 1) * axis.stride + axis.span();
  const size_t padding = covered > axis.input ? covered - axis.input : 0;
  axis.pad_before = padding / 2;
  axis.pad_after = padding - axis.pad_before;
  return axis;
}

std::vector<int32_t> ConvolveCodes(const ConvolutionShape& shape, const std::vector<int32_t>& input,
                                   int32_t input_zero_point, const std::vector<int32_t>& weights,
                                   int32_t weight_zero_point, const std::vector<int32_t>& bias) {
  std::vector<int32_t> sums(shape.output_size());
  for (size_t i = 0; i < sums.size(); ++i) sums[i] = BiasOf(bias, i);
  ForEachProduct(shape, [&](size_t out, size_t x, size_t w) {
    const int64_t product = int64_t{input[x] - input_zero_point} * (weights[w] - weight_zero_point);
    sums[out] = static_cast<int32_t>(sums[out] + product);
  });
  return sums;
}

std::vector<BoundedValue> ConvolveFloats(const ConvolutionShape& shape,
                                         const std::vector<float>& input,
                                         const std::vector<float>& weights,
                                         const std::vector<float>& bias) {
  const double error_per_unit = static_cast<double>(shape.depth() + 1) * FLT_EPSILON;
  std::vector<BoundedValue> results(shape.output_size());
  const auto add = [&](size_t out, double term) {
    results[out].value += term;
    results[out].tolerance += std::abs(term) * error_per_unit;
  };
  for (size_t i = 0; i < results.size(); ++i) add(i, BiasOf(bias, i));
  ForEachProduct(shape,
                 [&](size_t out, size_t x, size_t w) { add(out, double{input[x]} * weights[w]); });
  return results;
}

std::vector<BoundedValue> ConvolveHybrid(const ConvolutionShape& shape,
                                         const std::vector<float>& input,
                                         const std::vector<int32_t>& weights,
                                         const std::vector<float>& weight_scales,
                                         const std::vector<float>& bias, bool symmetric) {
  const size_t image_inputs = shape.input_size() / shape.batch;
  const size_t image_outputs = shape.output_size() / shape.batch;
  std::vector<double> image_scales;
  std::vector<int32_t> codes;
  for (size_t first = 0; first < input.size(); first += image_inputs) {
    const QuantizedRow image = QuantizeRow({&input[first], image_inputs}, symmetric);
    image_scales.push_back(image.scale);
    for (const int32_t code : image.codes) codes.push_back(code - image.zero_point);
  }

  const std::vector<int32_t> sums = ConvolveCodes(shape, codes, 0, weights, 0, {});
  std::vector<BoundedValue> results(sums.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    const double scale = image_scales[i / image_outputs] * weight_scales[i % weight_scales.size()];
    const double product = sums[i] * scale;
    const double offset = BiasOf(bias, i);
    // The sum is exact; converting it, two scales and the bias round five times in all.
    results[i] = {product + offset, (std::abs(product) + std::abs(offset)) * 5 * FLT_EPSILON};
  }
  return results;
}

}  // namespace kernsmith::reference
