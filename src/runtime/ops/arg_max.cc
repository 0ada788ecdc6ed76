// ARG_MAX along a constant axis.

#include "src/operators/pooling/arg_max.h"

#include "src/base/errors.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {

StepResult PrepareArgMax(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(ExpectLayerOperands(node, 2));
  const Tensor& input = node.input(0);
  KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, TakeAxis(node, 1, input));
  return MakeLayerStep(node,
                       PlanArgMax(input.shape, axis, input.format.type, node.output().format.type));
}

}  // namespace kernsmith
