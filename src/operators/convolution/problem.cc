#include "src/operators/convolution/problem.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/convolution/fit_sums.h"

namespace kernsmith {
namespace {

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
  size_t group_inputs = inputs;
  if (params.kind == ConvolutionKind::kDense) group_inputs /= params.groups;
  if (params.kind == ConvolutionKind::kDepthwise) group_inputs = 1;
  if (SaturatingProduct({outputs, params.height.size, params.width.size, group_inputs}) >
      INT32_MAX / 4) {
    return Unsupported("it has 2^29 weights or more");
  }
  return {};
}

Status CheckFormats(const ConvolutionParams& params) {
  const DataType input = params.input.type, weights = params.weight_type;
  const bool is_float = input == DataType::kFloat32 && params.output.type == DataType::kFloat32 &&
                        (weights == DataType::kFloat32 || IsQuantized(weights));
  const bool is_int16 = input == DataType::kInt16 && params.output.type == DataType::kInt16 &&
                        weights == DataType::kInt8;
  if (!is_float && !is_int16 &&
      !(IsQuantized(input) && IsQuantized(params.output.type) && IsQuantized(weights))) {
    return Unsupported("no convolution takes ", input, " input and ", weights, " weights to ",
                       params.output.type, " output");
  }
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(params.input));
  KERNSMITH_RETURN_IF_ERROR(CheckOutputFormat(params.output));
  if (is_int16 && params.output.scale == 0) return InvalidArgument("output scale is 0");
  if (is_int16 && (params.input.zero_point != 0 || params.output.zero_point != 0 ||
                   params.weight_zero_point != 0)) {
    return Unsupported("with int16 activations, every zero point must be 0");
  }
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

// Every algorithm takes int8 weights.
void TakeCodes(const ConvolutionParams& params, OwnedProblem& owned) {
  ConvolutionProblem& problem = owned.problem;
  problem.weight_zero_point =
      Recode({params.weight_type, 0, params.weight_zero_point}, DataType::kInt8).zero_point;
  if (params.weight_type == DataType::kUint8) {
    const auto* codes = static_cast<const int8_t*>(params.weights);
    owned.codes.assign(codes, codes + problem.weight_count());
    for (int8_t& code : owned.codes) code = static_cast<int8_t>(code ^ INT8_MIN);
    problem.weights = owned.codes.data();
  }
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
  owned.floats.resize(problem.weight_count());
  const size_t channels = problem.output_channels, depth = owned.floats.size() / channels;
  for (size_t i = 0; i < owned.floats.size(); ++i) {
    owned.floats[i] = static_cast<float>(codes[i] - problem.weight_zero_point) *
                      problem.weight_scales[problem.depthwise ? i % channels : i / depth];
  }
  problem.arithmetic = Arithmetic::kFloat;
  problem.weights = owned.floats.data();
  problem.weight_zero_point = 0;
}

// Algorithms always get a bias, and with int16 input it is int64.
void TakeBias(const ConvolutionParams& params, OwnedProblem& owned) {
  if (params.bias == nullptr) {
    owned.wide_bias.resize(params.output_channels);  // These bits are zeros in every type.
  } else if (params.input.type == DataType::kInt16 && params.int32_bias) {
    const auto* bias = static_cast<const int32_t*>(params.bias);
    owned.wide_bias.assign(bias, bias + params.output_channels);
  } else {
    return;
  }
  owned.problem.bias = owned.wide_bias.data();
}

// All that follows from the sizes and the formats.
Result<OwnedProblem> DescribeLayer(const ConvolutionParams& params) {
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
  TakeBias(params, owned);
  if (!IsQuantized(params.weight_type)) return owned;
  owned.weight_scales.assign(params.weight_scales.begin(), params.weight_scales.end());
  owned.weight_scales.resize(problem.output_channels, params.weight_scales[0]);
  problem.weight_scales = owned.weight_scales;
  if (params.input.type == DataType::kFloat32) return owned;
  problem.arithmetic =
      params.input.type == DataType::kInt16 ? Arithmetic::kInt16 : Arithmetic::kQuantized;
  problem.output_codes = ActivationRange(params.activation, params.output);
  KERNSMITH_RETURN_IF_ERROR(DeriveScales(params, owned));
  return owned;
}

// All ones for a subnormal number, and otherwise zero. It is in integers, which no mode affects.
uint32_t SubnormalMask(float value) {
  return (std::bit_cast<uint32_t>(value) & INT32_MAX) - 1 < 0x7FFFFF ? UINT32_MAX : 0;
}

// `values`, or `copy` if there are subnormal ones to make 0.
const float* WithoutSubnormals(std::span<const float> values, std::vector<float>& copy) {
  uint32_t any = 0;
  for (const float value : values) any |= SubnormalMask(value);
  if (any == 0) return values.data();
  copy.assign(values.begin(), values.end());
  for (float& value : copy) value = SubnormalMask(value) != 0 ? 0 : value;
  return copy.data();
}

// Weight decay leaves subnormal numbers in trained models, and Intel's cores take a hundred times
// as long to multiply one. A layer that has nothing else keeps them.
void DropSubnormals(OwnedProblem& owned) {
  ConvolutionProblem& problem = owned.problem;
  const std::span weights(static_cast<const float*>(problem.weights), problem.weight_count());
  if (std::ranges::none_of(weights, [](float weight) { return std::isnormal(weight); })) return;
  problem.weights = WithoutSubnormals(weights, owned.floats);
  problem.bias = WithoutSubnormals(
      {static_cast<const float*>(problem.bias), problem.output_channels}, owned.float_bias);
}

}  // namespace

Status CheckConvolution(const ConvolutionParams& params) {
  KERNSMITH_RETURN_IF_ERROR(CheckSizes(params));
  KERNSMITH_RETURN_IF_ERROR(CheckFormats(params));
  return params.weights == nullptr ? InvalidArgument("the weights are missing") : Status();
}

DataType BiasType(const ConvolutionParams& params) {
  if (params.input.type == DataType::kFloat32) return DataType::kFloat32;
  const bool is_wide = params.input.type == DataType::kInt16 && !params.int32_bias;
  return is_wide ? DataType::kInt64 : DataType::kInt32;
}

ConvolutionParams WithoutArrays(ConvolutionParams params) {
  params.weights = params.bias = nullptr;
  params.weight_scales = {};
  return params;
}

Result<OwnedProblem> MakeProblemWithoutWeights(ConvolutionParams params) {
  KERNSMITH_RETURN_IF_ERROR(CheckSizes(params));
  KERNSMITH_RETURN_IF_ERROR(CheckFormats(params));
  params.weights = params.bias = nullptr;
  return DescribeLayer(params);
}

Result<OwnedProblem> MakeProblem(const ConvolutionParams& params, Requantization mode) {
  KERNSMITH_RETURN_IF_ERROR(CheckConvolution(params));
  KERNSMITH_ASSIGN_OR_RETURN(OwnedProblem owned, DescribeLayer(params));
  ConvolutionProblem& problem = owned.problem;
  if (!IsQuantized(params.weight_type)) {
    DropSubnormals(owned);
    return owned;
  }

  TakeCodes(params, owned);
  if (params.input.type != DataType::kFloat32) {
    const bool is_int16 = problem.arithmetic == Arithmetic::kInt16;
    if (mode == Requantization::kTflite) {
      problem.needs_plain_sums = is_int16 && params.int32_bias;
    } else if (!is_int16) {
      FitSumsInInt32(owned);
    }
  } else if (problem.depthwise || problem.weight_zero_point != 0) {
    DequantizeWeights(owned);
  } else {
    problem.arithmetic = Arithmetic::kHybrid;
    // The reference kernels are asymmetric only if the channels' scales differ.
    const auto [least, most] = std::ranges::minmax(problem.weight_scales);
    problem.symmetric_input = mode == Requantization::kTflite && least == most;
  }
  return owned;
}

}  // namespace kernsmith
