// CONV_2D, DEPTHWISE_CONV_2D and FULLY_CONNECTED.

#include <algorithm>
#include <utility>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/operators/convolution/layer.h"
#include "src/runtime/node_context.h"

namespace kernsmith {
namespace {

class ConvolutionStep final : public Step {
 public:
  ConvolutionStep(ConvolutionLayer layer, bool has_rows)
      : layer_(std::move(layer)), has_rows_(has_rows) {}

  void Run(const StepArgs& args) const override {
    layer_.Run(args.inputs[0], args.outputs[0], args.scratch, args.scratch_stride, *args.balancer);
  }
  const KernelInfo* kernel() const override { return layer_.kernel(); }
  size_t scratch_bytes() const override { return layer_.scratch_bytes(); }
  double operations() const override { return 2 * layer_.multiply_adds(); }
  const ConvolutionLayer* AsConvolution() const override {
    return has_rows_ && layer_.runs_in_bands() ? &layer_ : nullptr;
  }

 private:
  ConvolutionLayer layer_;
  bool has_rows_;
};

// Everything but the window and the input channels. The weights have rank `rank`, and their axis
// `output_axis` runs over the output channels.
Result<ConvolutionParams> TakeWeights(NodeContext& node, ConvolutionKind kind, size_t rank,
                                      size_t output_axis) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 1));
  const Tensor &input = node.input(0), &weights = node.input(1);
  if (weights.shape.size() != rank || weights.elements() == 0) {
    return InvalidArgument("its weights cannot have shape ", weights.shape);
  }
  if (!input.channel_scales.empty()) return Unsupported("its input has a scale for each channel");
  if (!weights.channel_scales.empty() && weights.channel_axis != output_axis) {
    return Unsupported("its weights have scales along axis ", weights.channel_axis,
                       ", not along the output channels");
  }
  ConvolutionParams params = {
      .kind = kind,
      .output_channels = weights.shape[output_axis],
      .activation = node.options().activation,
      .input = input.format,
      .output = node.output().format,
      .weight_type = weights.format.type,
      .weight_scales = weights.channel_scales.empty() ? std::span(&weights.format.scale, 1)
                                                      : weights.channel_scales,
      .weight_zero_point = weights.format.zero_point,
  };
  KERNSMITH_ASSIGN_OR_RETURN(params.weights, node.TakeConstant(1, "weights"));
  if (!node.has_input(2)) return params;

  const Tensor& bias = node.input(2);
  const DataType type = IsQuantized(input.format.type) ? DataType::kInt32 : DataType::kFloat32;
  if (bias.format.type != type || bias.elements() != params.output_channels) {
    return InvalidArgument("its bias is ", bias.format.type, " ", bias.shape, ", not ", type, " [",
                           params.output_channels, "]");
  }
  KERNSMITH_ASSIGN_OR_RETURN(params.bias, node.TakeConstant(2, "bias"));
  return params;
}

StepResult PrepareWindowed(NodeContext& node, ConvolutionKind kind) {
  const bool depthwise = kind == ConvolutionKind::kDepthwise;
  KERNSMITH_ASSIGN_OR_RETURN(ConvolutionParams params,
                             TakeWeights(node, kind, 4, depthwise ? 3 : 0));
  const Shape &input = node.input(0).shape, &weights = node.input(1).shape;
  if (input.size() != 4 || (depthwise ? weights[0] != 1 : input[3] % weights[3] != 0)) {
    return InvalidArgument("weights of shape ", weights, " do not suit an input of shape ", input);
  }
  const NodeOptions& options = node.options();
  const int32_t smallest = std::min({options.stride_height, options.stride_width,
                                     options.dilation_height, options.dilation_width});
  if (smallest < 1) return InvalidArgument("a stride or dilation is ", smallest);

  const auto [top, bottom, left, right] = options.folded_padding;
  params.input_channels = input[3];
  params.groups = depthwise ? 1 : input[3] / weights[3];
  params.height = {weights[1], static_cast<size_t>(options.stride_height),
                   static_cast<size_t>(options.dilation_height), top, bottom};
  params.width = {weights[2], static_cast<size_t>(options.stride_width),
                  static_cast<size_t>(options.dilation_width), left, right};
  params.padding = options.padding;

  const ImageSize size = {input[0], input[1], input[2]};
  KERNSMITH_ASSIGN_OR_RETURN(const ImageSize output, ConvolutionOutputSize(params, size));
  KERNSMITH_RETURN_IF_ERROR(
      node.SetOutputShape({output.batch, output.height, output.width, params.output_channels}));
  KERNSMITH_ASSIGN_OR_RETURN(ConvolutionLayer layer,
                             ConvolutionLayer::Create(params, size, node.choice()));
  return MakeStep<ConvolutionStep>(std::move(layer), /*has_rows=*/true);
}

}  // namespace

StepResult PrepareConv2d(NodeContext& node) {
  return PrepareWindowed(node, ConvolutionKind::kDense);
}

StepResult PrepareDepthwiseConv2d(NodeContext& node) {
  return PrepareWindowed(node, ConvolutionKind::kDepthwise);
}

StepResult PrepareFullyConnected(NodeContext& node) {
  KERNSMITH_ASSIGN_OR_RETURN(ConvolutionParams params,
                             TakeWeights(node, ConvolutionKind::kFullyConnected, 2, 0));
  if (node.options().shuffled_weights) return Unsupported("its weights are shuffled");
  const Tensor& input = node.input(0);
  const size_t depth = params.input_channels = node.input(1).shape[1];
  const bool keeps = node.options().keep_dims;
  if (keeps ? input.shape.empty() || input.shape.back() != depth : input.elements() % depth != 0) {
    return InvalidArgument("an input of shape ", input.shape, " does not make rows of ", depth);
  }
  const size_t rows = input.elements() / depth;
  Shape shape = keeps ? input.shape : Shape{rows, 0};
  shape.back() = params.output_channels;
  KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(shape));
  KERNSMITH_ASSIGN_OR_RETURN(ConvolutionLayer layer,
                             ConvolutionLayer::Create(params, {.batch = rows}, node.choice()));
  return MakeStep<ConvolutionStep>(std::move(layer), /*has_rows=*/false);
}

}  // namespace kernsmith
