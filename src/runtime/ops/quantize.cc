// QUANTIZE and DEQUANTIZE.

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/operators/unary/widen.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {
namespace {

StepResult PrepareConversion(NodeContext& node) {
  return MakePointwiseStep(node, Pointwise::Convert(node.input(0).format, node.output().format,
                                                    Activation::kNone, node.choice()));
}

}  // namespace

StepResult PrepareQuantize(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(ExpectLayerOperands(node, 1));
  const DataType type = node.output().format.type;
  if (!IsQuantized(type)) return Unsupported("its output is ", type, ", not int8 or uint8");
  return PrepareConversion(node);
}

StepResult PrepareDequantize(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
  const DataType type = node.output().format.type;
  if (type != DataType::kFloat32) return Unsupported("its output is ", type, ", not float32");
  const Tensor& input = node.input(0);
  if (input.format.type == DataType::kFloat16) {
    return MakeLayerStep(node, PlanWidenHalves(input.shape));
  }
  if (!IsQuantized(input.format.type)) {
    return Unsupported("its input is ", input.format.type, ", not int8, uint8 or float16");
  }
  if (input.channel_scales.size() <= 1) return PrepareConversion(node);
  return MakeLayerStep(node, PlanDequantizeChannels(input.shape, input.channel_axis,
                                                    input.channel_scales, input.format));
}

}  // namespace kernsmith
