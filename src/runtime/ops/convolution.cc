// CONV_2D, DEPTHWISE_CONV_2D and FULLY_CONNECTED.

#include <algorithm>

#include "src/operators/convolution/geometry.h"
#include "src/operators/convolution/plan.h"
#include "src/runtime/ops/lowbit.h"
#include "src/runtime/ops/weighted_operator.h"

namespace kernsmith {
namespace {

Result<ConvolutionWeights> PackAligned(const ConvolutionParams& params, ImageSize typical,
                                       const KernelChoice& choice) {
  return WithAlignedBias(params, [&](const ConvolutionParams& aligned) {
    return PackConvolutionWeights(aligned, typical, choice);
  });
}

class WindowedConvolution final : public WeightedOperator {
 public:
  explicit WindowedConvolution(ConvolutionKind kind) : WeightedOperator(kind) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 1));
    node.Read("padding", params_.padding);
    node.ReadSize("stride_height", params_.height.stride);
    node.ReadSize("stride_width", params_.width.stride);
    node.ReadSize("dilation_height", params_.height.dilation);
    node.ReadSize("dilation_width", params_.width.dilation);
    std::vector<int64_t> pads(4);
    node.Read("pads", pads);
    if (pads.size() != 4 ||
        std::ranges::any_of(pads, [](int64_t pad) { return pad < 0 || pad > INT32_MAX; })) {
      return InvalidArgument("its pads must be four amounts: top, bottom, left and right");
    }
    params_.height.pad_before = static_cast<size_t>(pads[0]);
    params_.height.pad_after = static_cast<size_t>(pads[1]);
    params_.width.pad_before = static_cast<size_t>(pads[2]);
    params_.width.pad_after = static_cast<size_t>(pads[3]);
    return CheckOperands(node);
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& input = node.input().shape;
    KERNSMITH_ASSIGN_OR_RETURN(const ConvolutionParams params, ParamsFor(node, input));
    if (weights_.packed != nullptr && input[3] != weights_.params.input_channels) {
      return InvalidArgument("it is packed for ", weights_.params.input_channels,
                             " channels, not for shape ", input);
    }
    KERNSMITH_ASSIGN_OR_RETURN(const BatchGeometry geometry,
                               ResolveGeometry(params, SizeOf(input)));
    const ImageSize output = geometry.output;
    return node.SetOutputShape(
        Shape{output.batch, output.height, output.width, params.output_channels});
  }

  Status Pack(const KernelContext& node) override {
    if (!is_constant_) return {};
    KERNSMITH_ASSIGN_OR_RETURN(ConvolutionParams params, ParamsOf(node));
    Shape typical = node.input().shape;
    if (!ParamsFor(node, typical).ok()) typical = {1, 0, 0, node.input(kWeights).shape[3]};
    KERNSMITH_ASSIGN_OR_RETURN(params, ParamsFor(node, typical));
    if (typical[0] == 0 || !ResolveGeometry(params, SizeOf(typical)).ok()) {
      typical = {1, Extent(params.height) + kTypicalSide, Extent(params.width) + kTypicalSide};
    }
    KERNSMITH_ASSIGN_OR_RETURN(weights_, PackAligned(params, SizeOf(typical), node.choice()));
    return {};
  }

  StepResult Plan(const KernelContext& node) const override {
    const ImageSize input = SizeOf(node.input().shape);
    const auto plan = [input](const ConvolutionWeights& weights) {
      return PlanConvolution(weights, input);
    };
    if (is_constant_) return plan(weights_);
    const auto pack = [input, choice = node.choice()](const ConvolutionParams& params) {
      return PackConvolutionWeights(params, input, choice);
    };
    return PlanRepacking(node, *ParamsFor(node, node.input().shape), SizeOf(node.output().shape),
                         pack, plan);
  }

  bool KeepsItemsApart(const BatchContext& node) const override { return node.OnlyBatched(kInput); }

 private:
  Result<ConvolutionParams> ParamsFor(const NodeView& node, const Shape& input) const {
    KERNSMITH_ASSIGN_OR_RETURN(ConvolutionParams params, ParamsOf(node));
    const Shape& weights = node.input(kWeights).shape;
    const bool is_depthwise = params.kind == ConvolutionKind::kDepthwise;
    if (input.size() != 4 || input[3] == 0 ||
        (is_depthwise ? weights[0] != 1 || weights[3] % input[3] != 0
                      : input[3] % weights[3] != 0)) {
      return InvalidArgument("weights of shape ", weights, " do not suit an input of shape ",
                             input);
    }
    params.input_channels = input[3];
    params.groups = is_depthwise ? 1 : input[3] / weights[3];
    return params;
  }

  ConvolutionWeights weights_;
};

class FullyConnected final : public WeightedOperator {
 public:
  FullyConnected() : WeightedOperator(ConvolutionKind::kFullyConnected) {}

  Status Check(CheckContext& node) override {
    if (IsDynamicallyQuantized(node)) return LowerToLowbitFullyConnected(node);
    node.Read("keep_dims", keep_dims_);
    node.Read("asymmetric_inputs", asymmetric_inputs_);
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 1));
    if (node.input(kWeights).is_constant &&
        (!node.has_input(kBias) || node.input(kBias).is_constant)) {
      return CheckOperands(node);
    }
    node.Read("activation", params_.activation);
    node.Emit("VARIABLE_FULLY_CONNECTED", node.input_ids(), node.output_ids(),
              {{"keep_dims", keep_dims_}, {"activation", params_.activation}});
    return {};
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const ConvolutionParams params, ParamsOf(node));
    const Tensor& input = node.input();
    const size_t depth = Depth(node);
    if (keep_dims_ ? input.shape.empty() || input.shape.back() != depth
                   : input.elements() % depth != 0) {
      return InvalidArgument("an input of shape ", input.shape, " does not make rows of ", depth);
    }
    Shape shape = keep_dims_ ? input.shape : Shape{Rows(node), 0};
    shape.back() = params.output_channels;
    return node.SetOutputShape(shape);
  }

  Status Pack(const KernelContext& node) override {
    KERNSMITH_ASSIGN_OR_RETURN(ConvolutionParams params, ParamsOf(node));
    params.input_channels = Depth(node);
    const size_t rows = Rows(node) == 0 ? kTypicalSide : Rows(node);
    KERNSMITH_ASSIGN_OR_RETURN(weights_, PackAligned(params, {.batch = rows}, node.choice()));
    return {};
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanConvolution(weights_, {.batch = Rows(node)});
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.output().shape.size() > 1;
  }

 private:
  static size_t Depth(const NodeView& node) { return node.input(kWeights).shape[1]; }
  static size_t Rows(const NodeView& node) { return node.input().elements() / Depth(node); }

  bool keep_dims_ = false;
  bool asymmetric_inputs_ = false;
  ConvolutionWeights weights_;
};

}  // namespace

std::unique_ptr<Operator> MakeConv2d() {
  return std::make_unique<WindowedConvolution>(ConvolutionKind::kDense);
}
std::unique_ptr<Operator> MakeDepthwiseConv2d() {
  return std::make_unique<WindowedConvolution>(ConvolutionKind::kDepthwise);
}
std::unique_ptr<Operator> MakeFullyConnected() { return std::make_unique<FullyConnected>(); }

}  // namespace kernsmith
