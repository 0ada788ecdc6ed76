#include "src/operators/convolution/problem.h"

#include <cmath>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

size_t WeightCount(const ConvolutionProblem& problem) {
  return SaturatingProduct({problem.output_channels, problem.window_height, problem.window_width,
                            problem.depthwise ? 1 : problem.input_channels / problem.groups});
}

Status CheckSizes(const ConvolutionParams& params) {
  const size_t inputs = params.input_channels, outputs = params.output_channels;
  if (inputs == 0 || outputs == 0) {
    return InvalidArgument("it has ", inputs, " input and ", outputs, " output channels");
  }
  if (params.kind == ConvolutionKind::kDepthwise && outputs % inputs != 0) {
    return InvalidArgument(outputs, " output channels are no multiple of ", inputs,
                           " input channels");
  }
  if (params.kind == ConvolutionKind::kDense &&
      (params.groups == 0 || inputs % params.groups != 0 || outputs % params.groups != 0)) {
    return InvalidArgument(inputs, " input and ", outputs, " output channels do not make ",
                           params.groups, " groups");
  }
  for (const WindowAxis& axis : {params.height, params.width}) {
    for (const size_t value : {axis.size, axis.stride, axis.dilation}) {
      if (value < 1 || value > INT32_MAX) {
        return InvalidArgument("a window size, stride or dilation is ", value);
      }
    }
    if (params.kind == ConvolutionKind::kFullyConnected &&
        (axis.size != 1 || axis.stride != 1 || axis.pad_before != 0 || axis.pad_after != 0)) {
      return InvalidArgument("a fully connected layer has no window, stride or padding");
    }
  }
  return {};
}

Status CheckFormats(const ConvolutionParams& params) {
  const DataType input = params.input.type, weights = params.weight_type;
  const bool is_float = input == DataType::kFloat32 && params.output.type == DataType::kFloat32 &&
                        (weights == DataType::kFloat32 || IsQuantized(weights));
  if (!is_float &&
      !(IsQuantized(input) && IsQuantized(params.output.type) && IsQuantized(weights))) {
    return Unsupported("no convolution takes ", input, " input and ", weights, " weights to ",
                       params.output.type, " output");
  }
  if (params.weights == nullptr) return InvalidArgument("the weights are missing");
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(params.input));
  KERNSMITH_RETURN_IF_ERROR(CheckOutputFormat(params.output));
  if (!IsQuantized(weights)) return {};

  const size_t scales = params.weight_scales.size();
  if (scales != 1 && scales != params.output_channels) {
    return InvalidArgument("it has ", scales, " weight scales for ", params.output_channels,
                           " output channels");
  }
  for (const float scale : params.weight_scales) {
    KERNSMITH_RETURN_IF_ERROR(
        CheckInputFormat({weights, scale, params.weight_zero_point}, "weight"));
  }
  return {};
}

// Every algorithm takes int8 weights, with one scale an output channel.
void TakeCodes(const ConvolutionParams& params, OwnedProblem& owned) {
  ConvolutionProblem& problem = owned.problem;
  problem.weight_zero_point =
      Recode({params.weight_type, 0, params.weight_zero_point}, DataType::kInt8).zero_point;
  if (params.weight_type == DataType::kUint8) {
    const auto* codes = static_cast<const int8_t*>(params.weights);
    owned.codes.assign(codes, codes + WeightCount(problem));
    for (int8_t& code : owned.codes) code = static_cast<int8_t>(code ^ INT8_MIN);
    problem.weights = owned.codes.data();
  }
  owned.weight_scales.assign(params.weight_scales.begin(), params.weight_scales.end());
  owned.weight_scales.resize(problem.output_channels, params.weight_scales[0]);
  problem.weight_scales = owned.weight_scales;
}

Status DeriveScales(const ConvolutionParams& params, OwnedProblem& owned) {
  // In these two cases TensorFlow Lite rounds the first product to float.
  const bool rounds_product =
      params.weight_type == DataType::kUint8 ||
      (params.kind == ConvolutionKind::kFullyConnected && params.weight_scales.size() == 1);
  const float input = params.input.scale, output = params.output.scale;
  owned.scales.reserve(owned.weight_scales.size());
  for (const float weight : owned.weight_scales) {
    const float product = input * weight;
    if (!std::isfinite(product / output)) {
      return InvalidArgument("the scale ", input, " * ", weight, " / ", output, " is not finite");
    }
    const double precise = rounds_product ? product : static_cast<double>(input) * weight;
    owned.scales.push_back({product / output, precise / output});
  }
  owned.problem.scales = owned.scales;
  return {};
}

void DequantizeWeights(OwnedProblem& owned) {
  ConvolutionProblem& problem = owned.problem;
  const auto* codes = static_cast<const int8_t*>(problem.weights);
  owned.floats.resize(WeightCount(problem));
  const size_t channels = problem.output_channels, depth = owned.floats.size() / channels;
  for (size_t i = 0; i < owned.floats.size(); ++i) {
    owned.floats[i] = static_cast<float>(codes[i] - problem.weight_zero_point) *
                      problem.weight_scales[problem.depthwise ? i % channels : i / depth];
  }
  problem.arithmetic = Arithmetic::kFloat;
  problem.weights = owned.floats.data();
  problem.weight_zero_point = 0;
}

template <class T>
const T* TransposeInto(std::vector<T>& storage, const void* data, size_t rows, size_t columns) {
  std::vector<T> transposed(rows * columns);
  for (size_t i = 0; i < transposed.size(); ++i) {
    transposed[i % columns * rows + i / columns] = static_cast<const T*>(data)[i];
  }
  storage = std::move(transposed);
  return storage.data();
}

}  // namespace

Result<OwnedProblem> MakeProblem(const ConvolutionParams& params) {
  KERNSMITH_RETURN_IF_ERROR(CheckSizes(params));
  OwnedProblem owned;
  ConvolutionProblem& problem = owned.problem;
  problem = {
      .arithmetic = Arithmetic::kFloat,
      .depthwise = params.kind == ConvolutionKind::kDepthwise,
      .groups = params.kind == ConvolutionKind::kDense ? params.groups : 1,
      .input_channels = params.input_channels,
      .output_channels = params.output_channels,
      .window_height = params.height.size,
      .window_width = params.width.size,
      .stride_height = params.height.stride,
      .stride_width = params.width.stride,
      .dilation_height = params.height.dilation,
      .dilation_width = params.width.dilation,
      .weights = params.weights,
      .bias = params.bias,
      .input = params.input,
      .output = params.output,
      .output_range = ActivationRange(params.activation),
  };
  if (WeightCount(problem) > INT32_MAX / 4) return Unsupported("it has 2^29 weights or more");
  KERNSMITH_RETURN_IF_ERROR(CheckFormats(params));
  if (params.bias == nullptr) {
    owned.zero_bias.resize(problem.output_channels);  // As floats, these bits are zeros too.
    problem.bias = owned.zero_bias.data();
  }
  if (!IsQuantized(params.weight_type)) return owned;

  TakeCodes(params, owned);
  if (IsQuantized(params.input.type)) {
    problem.arithmetic = Arithmetic::kQuantized;
    problem.output_codes = ActivationRange(params.activation, params.output);
    KERNSMITH_RETURN_IF_ERROR(DeriveScales(params, owned));
  } else if (problem.depthwise || problem.weight_zero_point != 0) {
    DequantizeWeights(owned);
  } else {
    problem.arithmetic = Arithmetic::kHybrid;
  }
  return owned;
}

void MakeDense(OwnedProblem& owned) {
  ConvolutionProblem& problem = owned.problem;
  const size_t taps = problem.window_height * problem.window_width;
  if (problem.arithmetic == Arithmetic::kFloat) {
    problem.weights = TransposeInto(owned.floats, problem.weights, taps, problem.output_channels);
  } else {
    problem.weights = TransposeInto(owned.codes, problem.weights, taps, problem.output_channels);
  }
  problem.depthwise = false;
}

}  // namespace kernsmith
