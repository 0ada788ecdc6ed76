// CONCATENATION, which may requantize its inputs.

#include "src/operators/movement/concatenation.h"

#include <algorithm>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {

StepResult PrepareConcatenation(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(std::max<size_t>(node.input_count(), 1)));
  Shape shape = node.input(0).shape;
  KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, ResolveAxis(node.options().axis, shape.size()));
  for (size_t i = 1; i < node.input_count(); ++i) {
    const Shape& part = node.input(i).shape;
    if (part.size() != shape.size()) {
      return InvalidArgument("it cannot join ", node.input(0).shape, " and ", part);
    }
    shape[axis] = SaturatingSum(shape[axis], part[axis]);
  }
  KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(shape));

  std::vector<WiredLayer> parts(node.input_count());
  size_t first = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Tensor& input = node.input(i);
    KERNSMITH_RETURN_IF_ERROR(ExpectOneScale(input));
    KERNSMITH_ASSIGN_OR_RETURN(
        parts[i].layer,
        PlanConcatenationPart(input.shape, shape, axis, first, input.format, node.output().format,
                              node.options().activation, node.choice()));
    parts[i].input = i;
    first += input.shape[axis];
  }
  return MakeLayersStep(node, std::move(parts));
}

}  // namespace kernsmith
