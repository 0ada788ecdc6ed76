// SOFTMAX along the last axis.

#include "src/operators/unary/softmax.h"

#include "src/base/errors.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {

StepResult PrepareSoftmax(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(ExpectLayerOperands(node, 1));
  const Tensor& input = node.input(0);
  return MakeLayerStep(node, PlanSoftmax(input.shape, node.options().beta, input.format,
                                         node.output().format, node.choice()));
}

}  // namespace kernsmith
