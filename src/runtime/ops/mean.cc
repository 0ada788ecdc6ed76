// MEAN over constant axes.

#include "src/operators/pooling/mean.h"

#include "src/base/errors.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {

StepResult PrepareMean(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(ExpectLayerOperands(node, 2));
  const Tensor& input = node.input(0);
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<size_t> axes, TakeAxes(node, 1, input));
  return MakeLayerStep(node, PlanMean(input.shape, axes, node.options().keep_dims, input.format,
                                      node.output().format, node.choice()));
}

}  // namespace kernsmith
