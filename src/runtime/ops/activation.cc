// RELU, RELU6, HARD_SWISH, LOGISTIC and TANH.

#include "src/base/errors.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {
namespace {

StepResult PrepareClamp(NodeContext& node, Activation activation) {
  KERNSMITH_RETURN_IF_ERROR(ExpectLayerOperands(node, 1));
  const TensorFormat& input = node.input(0).format;
  const TensorFormat& output = node.output().format;
  KERNSMITH_RETURN_IF_ERROR(CheckLayerFormats(input, output));
  return MakePointwiseStep(node, Pointwise::Convert(input, output, activation, node.choice()));
}

StepResult PrepareCurve(NodeContext& node, Curve curve) {
  KERNSMITH_RETURN_IF_ERROR(ExpectLayerOperands(node, 1));
  return MakePointwiseStep(
      node, Pointwise::Apply(curve, node.input(0).format, node.output().format, node.choice()));
}

}  // namespace

StepResult PrepareRelu(NodeContext& node) { return PrepareClamp(node, Activation::kRelu); }
StepResult PrepareRelu6(NodeContext& node) { return PrepareClamp(node, Activation::kRelu6); }
StepResult PrepareHardSwish(NodeContext& node) { return PrepareCurve(node, Curve::kHardSwish); }
StepResult PrepareLogistic(NodeContext& node) { return PrepareCurve(node, Curve::kLogistic); }
StepResult PrepareTanh(NodeContext& node) { return PrepareCurve(node, Curve::kTanh); }

}  // namespace kernsmith
