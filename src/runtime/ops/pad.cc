// PAD by constant amounts.

#include "src/operators/movement/pad.h"

#include "src/base/errors.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {

StepResult PreparePad(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(ExpectLayerOperands(node, 2));
  const Tensor& input = node.input(0);
  KERNSMITH_RETURN_IF_ERROR(ExpectSameType(input, node.output()));
  if (node.input(1).shape != Shape{input.shape.size(), 2}) {
    return InvalidArgument("paddings of shape ", node.input(1).shape, " do not suit ", input.shape);
  }
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<int64_t> pairs, node.TakeIntegers(1, "paddings"));
  std::vector<PadAxis> amounts(input.shape.size());
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i] < 0 || pairs[i] > INT32_MAX) return InvalidArgument("it cannot pad by ", pairs[i]);
    (i % 2 == 0 ? amounts[i / 2].before : amounts[i / 2].after) = static_cast<size_t>(pairs[i]);
  }
  return MakeLayerStep(node, PlanPad(input.shape, amounts, node.output().format, node.choice()));
}

}  // namespace kernsmith
