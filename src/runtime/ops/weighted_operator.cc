#include "src/runtime/ops/weighted_operator.h"

#include "src/base/quantization.h"

namespace kernsmith {

Status WeightedOperator::CheckOperands(CheckContext& node) {
  node.Read("activation", params_.activation);
  const Tensor &input = node.input(kInput), &weights = node.input(kWeights);
  params_.input = input.format;
  params_.output = node.output().format;
  KERNSMITH_RETURN_IF_ERROR(node.ExpectType(
      input, {DataType::kFloat32, DataType::kInt8, DataType::kUint8, DataType::kInt16},
      "its input"));
  KERNSMITH_RETURN_IF_ERROR(CheckOutputFormat(params_.output));
  const ChannelQuantization& channels = weights.channels;
  if (!channels.scales.empty() && (channels.axis != output_axis() || channels.block_size > 0 ||
                                   !channels.zero_points.empty())) {
    return Unsupported(
        "its weights must have one zero point, and one scale or one for each output channel");
  }
  const bool has_bias = node.has_input(kBias);
  if (has_bias) {
    params_.int32_bias = node.input(kBias).format.type == DataType::kInt32;
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(kBias), {BiasType(params_)}, "its bias"));
  }
  is_constant_ = weights.is_constant && (!has_bias || node.input(kBias).is_constant);
  if (!is_constant_) {
    node.AllowWeightFormat(kWeights);
    if (has_bias) node.AllowWeightFormat(kBias);
    return {};
  }
  KERNSMITH_RETURN_IF_ERROR(node.TakeForPacking(kWeights, "weights"));
  return has_bias ? node.TakeForPacking(kBias, "bias") : Status();
}

Result<ConvolutionParams> WeightedOperator::ParamsOf(const NodeView& node) const {
  const Tensor& weights = node.input(kWeights);
  const bool has_window = params_.kind != ConvolutionKind::kFullyConnected;
  if (weights.shape.size() != (has_window ? 4u : 2u) || weights.elements() == 0) {
    return InvalidArgument("its weights cannot have shape ", weights.shape);
  }
  ConvolutionParams params = params_;
  params.output_channels = weights.shape[output_axis()];
  params.height.size = has_window ? weights.shape[1] : 1;
  params.width.size = has_window ? weights.shape[2] : 1;
  params.weight_type = weights.format.type;
  params.weights = weights.data;
  params.weight_scales = weights.channels.scales.empty() ? std::span(&weights.format.scale, 1)
                                                         : weights.channels.scales;
  params.weight_zero_point = weights.format.zero_point;
  if (!node.has_input(kBias)) return params;
  const Tensor& bias = node.input(kBias);
  if (bias.elements() != params.output_channels) {
    return InvalidArgument("its bias has shape ", bias.shape, ", not [", params.output_channels,
                           "]");
  }
  params.bias = bias.data;
  return params;
}

}  // namespace kernsmith
