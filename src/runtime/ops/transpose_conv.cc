// TRANSPOSE_CONV and MediaPipe's CONVOLUTION_2D_TRANSPOSE_BIAS. Both become TRANSPOSED_CONV_2D,
// whose operands are those of CONV_2D and then, optionally, the output's shape.

#include <algorithm>
#include <vector>

#include "src/base/sizes.h"
#include "src/operators/convolution/geometry.h"
#include "src/operators/convolution/transposed.h"
#include "src/runtime/ops/weighted_operator.h"

namespace kernsmith {
namespace {

class TransposedConv2d final : public WeightedOperator {
 public:
  TransposedConv2d() : WeightedOperator(ConvolutionKind::kDense) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 2));
    node.Read("padding", params_.padding);
    node.ReadSize("stride_height", params_.height.stride);
    node.ReadSize("stride_width", params_.width.stride);
    if (node.has_input(kShape))
      KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(kShape, "output shape"));
    return CheckOperands(node);
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const ConvolutionParams params, ParamsFor(node));
    const Shape& input = node.input().shape;
    if (input.size() != 4 || input[3] != params.input_channels) {
      return InvalidArgument("weights of shape ", node.input(kWeights).shape,
                             " do not suit an input of shape ", input);
    }
    if (!node.has_input(kShape)) {
      return node.SetOutputShape(Shape{input[0], UsualOutput(input[1], params.height),
                                       UsualOutput(input[2], params.width),
                                       params.output_channels});
    }
    // The batch is the input's, so that a constant shape serves any.
    const std::vector<int64_t> given = node.Integers(kShape);
    if (given.size() != 4 || std::ranges::min(given) < 1 || std::ranges::max(given) > INT32_MAX ||
        static_cast<size_t>(given[3]) != params.output_channels) {
      return InvalidArgument("its output shape must be four sizes, of which the last is ",
                             params.output_channels);
    }
    const Shape output = {input[0], static_cast<size_t>(given[1]), static_cast<size_t>(given[2]),
                          params.output_channels};
    // A file may crop or extend its output as it likes. But a constant shape that a resized input
    // has left behind would do so in silence.
    const bool is_resized =
        packed_for_.batch != 0 && (input[1] != packed_for_.height || input[2] != packed_for_.width);
    if (is_resized && node.input(kShape).is_constant && !ComesFrom(params, input, output)) {
      return InvalidArgument("its constant output shape ", output,
                             " does not suit an input of shape ", input);
    }
    return node.SetOutputShape(output);
  }

  Status Pack(const KernelContext& node) override {
    const Shape& input = node.input().shape;
    const bool is_image = input.size() == 4 && node.input().elements() != 0;
    packed_for_ = is_image ? SizeOf(input) : ImageSize{1, kTypicalSide, kTypicalSide};
    if (!is_constant_) return {};
    KERNSMITH_ASSIGN_OR_RETURN(const ConvolutionParams params, ParamsFor(node));
    KERNSMITH_ASSIGN_OR_RETURN(weights_,
                               WithAlignedBias(params, [&](const ConvolutionParams& aligned) {
                                 return PackTransposedWeights(aligned, packed_for_, node.choice());
                               }));
    return {};
  }

  StepResult Plan(const KernelContext& node) const override {
    const ImageSize input = SizeOf(node.input().shape), output = SizeOf(node.output().shape);
    const auto plan = [input, output, cpu = node.choice().cpu](const TransposedWeights& weights) {
      return PlanTransposedConvolution(weights, input, output, cpu);
    };
    if (is_constant_) return plan(weights_);
    const auto pack = [input, choice = node.choice()](const ConvolutionParams& params) {
      return PackTransposedWeights(params, input, choice);
    };
    return PlanRepacking(node, *ParamsFor(node), input, pack, plan);
  }

  bool KeepsItemsApart(const BatchContext& node) const override { return node.OnlyBatched(kInput); }

 private:
  static constexpr size_t kShape = 3;

  Result<ConvolutionParams> ParamsFor(const NodeView& node) const {
    KERNSMITH_ASSIGN_OR_RETURN(ConvolutionParams params, ParamsOf(node));
    params.input_channels = node.input(kWeights).shape[3];
    return params;
  }

  size_t UsualOutput(size_t input, const WindowAxis& axis) const {
    const size_t last = params_.padding == Padding::kSame ? axis.stride : axis.size;
    return SaturatingSum(SaturatingProduct({input - 1, axis.stride}), last);
  }

  // Whether the convolution that this is the transpose of takes `output` to `input`.
  static bool ComesFrom(const ConvolutionParams& params, const Shape& input, const Shape& output) {
    const Result<BatchGeometry> forward = ResolveGeometry(params, SizeOf(output));
    return forward.ok() && forward->output == SizeOf(input);
  }

  ImageSize packed_for_ = {.batch = 0};
  TransposedWeights weights_;
};

// `order` lists the node's inputs that become the input, the weights, the bias and the shape.
class ReorderedTransposeConv final : public LoweredOperator {
 public:
  explicit ReorderedTransposeConv(std::vector<size_t> order) : order_(std::move(order)) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(order_.size() - 1, 1));
    Padding padding = Padding::kValid;
    Activation activation = Activation::kNone;
    int64_t stride_height = 1, stride_width = 1;
    node.Read("padding", padding);
    node.Read("activation", activation);
    node.Read("stride_height", stride_height);
    node.Read("stride_width", stride_width);
    std::vector<TensorId> inputs;
    inputs.reserve(order_.size());
    for (const size_t i : order_)
      inputs.push_back(node.has_input(i) ? node.input_ids()[i] : kNoTensor);
    node.Emit("TRANSPOSED_CONV_2D", std::move(inputs), node.output_ids(),
              {{"padding", padding},
               {"activation", activation},
               {"stride_height", stride_height},
               {"stride_width", stride_width}});
    return {};
  }

 private:
  std::vector<size_t> order_;
};

}  // namespace

std::unique_ptr<Operator> MakeTransposedConv2d() { return std::make_unique<TransposedConv2d>(); }
std::unique_ptr<Operator> MakeTransposeConv() {
  return std::make_unique<ReorderedTransposeConv>(std::vector<size_t>{2, 1, 3, 0});
}
std::unique_ptr<Operator> MakeConvolution2dTransposeBias() {
  return std::make_unique<ReorderedTransposeConv>(std::vector<size_t>{0, 1, 2});
}

}  // namespace kernsmith
