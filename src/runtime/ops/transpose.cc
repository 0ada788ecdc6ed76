// TRANSPOSE by a constant permutation.

#include "src/base/errors.h"
#include "src/operators/movement/rearrange.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {

StepResult PrepareTranspose(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(ExpectLayerOperands(node, 2));
  const Tensor& input = node.input(0);
  KERNSMITH_RETURN_IF_ERROR(ExpectSameType(input, node.output()));
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<size_t> order, TakeAxes(node, 1, input));
  return MakeLayerStep(node, PlanTranspose(input.shape, order, input.format.type, node.choice()));
}

}  // namespace kernsmith
