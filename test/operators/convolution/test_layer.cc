#include "test/operators/convolution/test_layer.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <vector>

#include "src/base/text.h"
#include "test/harness/environment.h"
#include "test/reference/requantize/requantize.h"

namespace kernsmith::testing {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class To, class From>
std::vector<To> Convert(const std::vector<From>& values) {
  std::vector<To> converted(values.size());
  for (size_t i = 0; i < values.size(); ++i) converted[i] = static_cast<To>(values[i]);
  return converted;
}

template <class T>
std::vector<uint8_t> BytesOf(const std::vector<T>& values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
  return {bytes, bytes + values.size() * sizeof(T)};
}

template <class T>
std::vector<double> ValuesOf(const std::vector<uint8_t>& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(values.data()));
  return Convert<double>(values);
}

int32_t LowestCode(DataType type) { return type == DataType::kInt8 ? -128 : 0; }

int32_t RandomCode(DataType type, Random& random) { return LowestCode(type) + random.Int(0, 255); }

std::vector<double> RandomValues(size_t count, DataType type, Random& random) {
  if (type == DataType::kFloat32) return Convert<double>(random.Floats(count, -2, 2));
  if (type == DataType::kInt16) return Convert<double>(random.Ints(count, INT16_MIN, INT16_MAX));
  return Convert<double>(random.Ints(count, LowestCode(type), LowestCode(type) + 255));
}

bool IsFloat(const TestLayer& layer) { return layer.input_format.type == DataType::kFloat32; }

struct Limits {
  double low;
  double high;
};

Limits RealLimits(Activation activation) {
  if (activation == Activation::kRelu) return {0, kInfinity};
  if (activation == Activation::kRelu6) return {0, 6};
  if (activation == Activation::kReluN1To1) return {-1, 1};
  return {-kInfinity, kInfinity};
}

Limits CodeLimits(Activation activation, const TensorFormat& output) {
  const auto code = [&](double real) {
    const double steps = std::round(static_cast<float>(real) / output.scale);
    if (output.type == DataType::kInt16) return std::clamp<double>(steps, INT16_MIN, INT16_MAX);
    return std::clamp<double>(output.zero_point + steps, LowestCode(output.type),
                              LowestCode(output.type) + 255);
  };
  return {code(RealLimits(activation).low), code(RealLimits(activation).high)};
}

ChannelScale ScaleOf(const TestLayer& layer, size_t channel) {
  const float input = layer.input_format.scale;
  const float weight = layer.weight_scales[channel % layer.weight_scales.size()];
  const float output = layer.output_format.scale;
  // TensorFlow Lite rounds the product of the scales to float for these layers alone.
  const bool rounds_product = layer.weight_type == DataType::kUint8 ||
                              (layer.fully_connected && layer.weight_scales.size() == 1);
  const double product = rounds_product ? double{input * weight} : double{input} * weight;
  return {input * weight / output, product / output};
}

Expected QuantizedOutput(const TestLayer& layer, Requantization mode) {
  const std::vector<int32_t> sums = reference::ConvolveCodes(
      layer.shape, Convert<int32_t>(layer.input), layer.input_format.zero_point,
      Convert<int32_t>(layer.weights), layer.weight_zero_point, Convert<int32_t>(layer.bias));
  const Limits limits = CodeLimits(layer.activation, layer.output_format);
  Expected codes(sums.size());
  for (size_t i = 0; i < sums.size(); ++i) {
    const double steps =
        reference::Requantize(sums[i], ScaleOf(layer, i % layer.shape.output_channels()), mode);
    codes[i].value = std::clamp(steps + layer.output_format.zero_point, limits.low, limits.high);
  }
  return codes;
}

// TensorFlow Lite keeps 15 bits of the scale, unless the bias is int32.
Expected Int16Output(const TestLayer& layer, Requantization mode) {
  // Doubles hold these sums exactly.
  Expected codes = reference::ConvolveFloats(layer.shape, Convert<float>(layer.input),
                                             Convert<float>(layer.weights), {});
  const Limits limits = CodeLimits(layer.activation, layer.output_format);
  for (size_t i = 0; i < codes.size(); ++i) {
    const size_t channel = i % layer.shape.output_channels();
    const double sum = codes[i].value + (layer.bias.empty() ? 0 : layer.bias[channel]);
    double scale = ScaleOf(layer, channel).precise;
    if (mode == Requantization::kTflite) {
      int exponent = 0;
      const double high =
          std::floor(std::round(std::frexp(scale, &exponent) * 0x1p31) / 0x1p16 + 0.5);
      scale = std::ldexp(std::min(high, 32767.0), exponent - 15);
    }
    const double steps =
        mode == Requantization::kTflite && layer.int32_bias
            ? reference::Requantize(static_cast<int32_t>(static_cast<int64_t>(sum)),
                                    ScaleOf(layer, channel), mode)
            : std::floor(sum * scale + 0.5);
    codes[i] = {std::clamp(steps, limits.low, limits.high), 0};
  }
  return codes;
}

DataType BiasTypeOf(const TestLayer& layer) {
  if (IsFloat(layer)) return DataType::kFloat32;
  return layer.input_format.type == DataType::kInt16 && !layer.int32_bias ? DataType::kInt64
                                                                          : DataType::kInt32;
}

// The numbers that the weights stand for.
std::vector<float> RealWeights(const TestLayer& layer) {
  std::vector<float> weights = Convert<float>(layer.weights);
  if (layer.weight_type == DataType::kFloat32) return weights;
  const reference::ConvolutionShape& shape = layer.shape;
  for (size_t i = 0; i < weights.size(); ++i) {
    const size_t channel = shape.depthwise ? i % shape.output_channels() : i / shape.depth();
    weights[i] = (weights[i] - static_cast<float>(layer.weight_zero_point)) *
                 layer.weight_scales[channel % layer.weight_scales.size()];
  }
  return weights;
}

Expected FloatSums(const TestLayer& layer, Requantization mode) {
  const std::vector<float> input = Convert<float>(layer.input);
  const std::vector<float> bias = Convert<float>(layer.bias);
  reference::ConvolutionShape shape = layer.shape;
  // Only dense layers with symmetric weights quantize their input.
  if (layer.weight_type != DataType::kInt8 || shape.depthwise) {
    return reference::ConvolveFloats(shape, input, RealWeights(layer), bias);
  }
  if (layer.fully_connected) {  // Each row has a range of its own.
    shape.batch *= shape.height.input * shape.width.input;
    shape.height = shape.width = {};
  }
  const auto [least, most] = std::ranges::minmax(layer.weight_scales);
  return reference::ConvolveHybrid(shape, input, Convert<int32_t>(layer.weights),
                                   layer.weight_scales, bias,
                                   mode == Requantization::kTflite && least == most);
}

Expected FloatOutput(const TestLayer& layer, Requantization mode) {
  Expected values = FloatSums(layer, mode);
  const Limits limits = RealLimits(layer.activation);
  for (reference::BoundedValue& v : values) v.value = std::clamp(v.value, limits.low, limits.high);
  return values;
}

WindowAxis ToWindowAxis(const reference::Axis& axis, bool same_padding) {
  if (same_padding) return {axis.window, axis.stride, axis.dilation};
  return {axis.window, axis.stride, axis.dilation, axis.pad_before, axis.pad_after};
}

std::string DescribeAxis(const reference::Axis& axis) {
  return Concat(axis.pad_before, "+", axis.input, "+", axis.pad_after, " window ", axis.window,
                " stride ", axis.stride, " dilation ", axis.dilation);
}

std::string DescribeLayer(const TestLayer& layer) {
  const reference::ConvolutionShape& shape = layer.shape;
  return Concat(layer.input_format.type, " * ", layer.weight_type, " -> ", layer.output_format.type,
                shape.depthwise ? " depthwise" : "", ", batch ", shape.batch, ", height ",
                DescribeAxis(shape.height), ", width ", DescribeAxis(shape.width), ", ",
                shape.groups, " groups of ", shape.group_inputs, " -> ", shape.group_outputs);
}

}  // namespace

std::vector<uint8_t> Encode(const std::vector<double>& values, DataType type) {
  if (type == DataType::kFloat32) return BytesOf(Convert<float>(values));
  const std::vector<int64_t> integers = Convert<int64_t>(values);
  if (type == DataType::kInt64) return BytesOf(integers);
  if (type == DataType::kInt32) return BytesOf(Convert<int32_t>(integers));
  return type == DataType::kInt16 ? BytesOf(Convert<int16_t>(integers))
                                  : Convert<uint8_t>(integers);
}

std::vector<double> Decode(const std::vector<uint8_t>& bytes, DataType type) {
  if (type == DataType::kFloat32) return ValuesOf<float>(bytes);
  if (type == DataType::kInt16) return ValuesOf<int16_t>(bytes);
  return type == DataType::kInt8 ? ValuesOf<int8_t>(bytes) : ValuesOf<uint8_t>(bytes);
}

TestLayer RandomLayer(const reference::ConvolutionShape& shape, LayerTypes types, Random& random) {
  TestLayer layer;
  layer.shape = shape;
  layer.activation = random.Pick({Activation::kNone, Activation::kNone, Activation::kRelu,
                                  Activation::kRelu6, Activation::kReluN1To1});
  layer.input_format.type = types.input;
  layer.output_format.type = types.output;
  layer.weight_type = types.weights;
  layer.input = RandomValues(shape.input_size(), types.input, random);
  layer.weights = RandomValues(shape.weight_size(), types.weights, random);

  const size_t channels = shape.output_channels();
  const float root_depth = std::sqrt(static_cast<float>(shape.depth()));
  if (types.weights != DataType::kFloat32) {
    const size_t count = types.weights == DataType::kUint8 ? 1 : random.Pick<size_t>({1, channels});
    layer.weight_scales = random.Floats(count, 0.002f / root_depth, 0.01f / root_depth);
  }
  if (IsFloat(layer)) {
    layer.bias = RandomValues(channels, DataType::kFloat32, random);
  } else if (types.input == DataType::kInt16) {
    layer.input_format.scale = random.Float(1e-4f, 2e-4f);
    layer.output_format.scale = random.Float(1e-4f, 2e-4f);
    layer.bias = Convert<double>(random.Ints(channels, -5'000'000, 5'000'000));
    layer.int32_bias = random.Int(0, 3) == 0;
  } else {
    layer.input_format = {types.input, random.Float(0.02f, 0.05f), RandomCode(types.input, random)};
    layer.output_format = {types.output, random.Float(0.02f, 0.06f),
                           RandomCode(types.output, random)};
    layer.bias = Convert<double>(random.Ints(channels, -20000, 20000));
    if (random.Int(0, 2) == 0) {  // Between two ReLUs, for which kernels have shorter paths.
      layer.activation = Activation::kRelu;
      layer.input_format.zero_point = LowestCode(types.input);
      layer.output_format.zero_point = LowestCode(types.output);
    }
  }
  if (types.weights == DataType::kUint8) {
    layer.weight_zero_point = random.Pick({0, 255, 128, random.Int(90, 160), random.Int(90, 160)});
  }
  if (random.Int(0, 4) == 0) layer.bias.clear();
  return layer;
}

void ReplaceInput(TestLayer& layer, ImageSize size, Random& random) {
  reference::ConvolutionShape& shape = layer.shape;
  shape.batch = size.batch;
  shape.height.input = size.height;
  shape.width.input = size.width;
  if (layer.same_padding) {
    shape.height = reference::WithSamePadding(shape.height);
    shape.width = reference::WithSamePadding(shape.width);
  }
  layer.input = RandomValues(shape.input_size(), layer.input_format.type, random);
}

LayerParams::LayerParams(const TestLayer& layer, Guard guard)
    : weights_(Encode(layer.weights, layer.weight_type), guard),
      bias_(Encode(layer.bias, BiasTypeOf(layer)), guard),
      weight_scales_(layer.weight_scales, guard) {
  const reference::ConvolutionShape& shape = layer.shape;
  params.kind = shape.depthwise ? ConvolutionKind::kDepthwise : ConvolutionKind::kDense;
  if (layer.fully_connected) params.kind = ConvolutionKind::kFullyConnected;
  params.input_channels = shape.input_channels();
  params.output_channels = shape.output_channels();
  params.groups = shape.depthwise ? 1 : shape.groups;
  params.height = ToWindowAxis(shape.height, layer.same_padding);
  params.width = ToWindowAxis(shape.width, layer.same_padding);
  params.padding = layer.same_padding ? Padding::kSame : Padding::kValid;
  params.activation = layer.activation;
  params.input = layer.input_format;
  params.output = layer.output_format;
  params.weight_type = layer.weight_type;
  params.weights = weights_.data();
  params.weight_scales = {weight_scales_.data(), weight_scales_.size()};
  params.weight_zero_point = layer.weight_zero_point;
  params.bias = layer.bias.empty() ? nullptr : bias_.data();
  params.int32_bias = layer.int32_bias;
}

Result<Convolution> Create(const TestLayer& layer, const KernelOptions& options, Executor* executor,
                           Guard guard) {
  return Convolution::Create(LayerParams(layer, guard).params, layer.input_size(), options,
                             executor);
}

std::vector<double> OutputOf(Convolution& convolution, const TestLayer& layer, Guard guard) {
  const DataType type = layer.output_format.type;

  const GuardedBuffer<uint8_t> input(Encode(layer.input, layer.input_format.type), guard);
  const GuardedBuffer<uint8_t> output(layer.shape.output_size() * ElementSize(type), guard);
  convolution.Run(input.data(), output.data());
  return Decode(output.ToVector(), type);
}

::testing::AssertionResult Matches(const std::vector<double>& actual, const Expected& expected) {
  for (size_t i = 0; i < actual.size(); ++i) {
    const auto [value, tolerance] = expected[i];
    if (actual[i] == value || std::abs(actual[i] - value) <= tolerance) continue;
    if (std::isnan(actual[i]) && std::isnan(value)) continue;
    return ::testing::AssertionFailure()
           << Concat("element ", i, " is ", actual[i], ", not ", value);
  }
  return ::testing::AssertionSuccess();
}

Expected ReferenceOutput(const TestLayer& layer, Requantization mode) {
  if (layer.input_format.type == DataType::kInt16) return Int16Output(layer, mode);
  return IsFloat(layer) ? FloatOutput(layer, mode) : QuantizedOutput(layer, mode);
}

::testing::AssertionResult Gives(const Expected& expected, Convolution& convolution,
                                 const TestLayer& layer, Guard guard) {
  const reference::ConvolutionShape& shape = layer.shape;
  const auto failure = [&](const std::string& what) {
    return ::testing::AssertionFailure()
           << Concat(what, "\n", convolution.kernel_name(), ": ", DescribeLayer(layer));
  };
  const ImageSize size = convolution.output_size();
  if (size != ImageSize{shape.batch, shape.height.output(), shape.width.output()}) {
    return failure(Concat("the output is ", size.batch, " x ", size.height, " x ", size.width));
  }
  const ::testing::AssertionResult result = Matches(OutputOf(convolution, layer, guard), expected);
  return result ? result : failure(result.message());
}

::testing::AssertionResult GivesOnEveryIsa(const Expected& expected, const TestLayer& layer,
                                           Requantization mode) {
  // The data picks the first side, so that each ISA meets both over a run of layers.
  size_t turn = layer.weights[0] > layer.weights.back() ? 1 : 0;
  for (const Isa isa : TestIsas()) {
    const Guard guard = kBothGuards[turn++ % 2];
    Result<Convolution> convolution =
        Create(layer, {.requantization = mode, .max_isa = Describe(isa).name}, nullptr, guard);
    if (!convolution.ok()) {
      return ::testing::AssertionFailure()
             << Concat(convolution.status().message(), "\n", DescribeLayer(layer));
    }
    ::testing::AssertionResult result = Gives(expected, *convolution, layer, guard);
    if (!result) return result;
  }
  return ::testing::AssertionSuccess();
}

}  // namespace kernsmith::testing
