// SPLIT into equal parts along a constant axis.

#include <utility>

#include "src/base/errors.h"
#include "src/operators/movement/rearrange.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {

StepResult PrepareSplit(NodeContext& node) {
  constexpr size_t kAxisInput = 0;
  constexpr size_t kDataInput = 1;
  if (node.options().count < 1) {
    return InvalidArgument("it cannot make ", node.options().count, " parts");
  }
  const auto count = static_cast<size_t>(node.options().count);
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 0, count));
  const Tensor& input = node.input(kDataInput);
  KERNSMITH_RETURN_IF_ERROR(ExpectData(input));
  KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, TakeAxis(node, kAxisInput, input));
  if (input.shape[axis] % count != 0) {
    return InvalidArgument("axis ", axis, " of ", input.shape, " has no ", count, " equal parts");
  }

  std::vector<SliceAxis> slices(input.shape.size());
  for (size_t i = 0; i < slices.size(); ++i) slices[i].count = input.shape[i];
  slices[axis].count /= count;
  std::vector<WiredLayer> parts(count);
  for (size_t i = 0; i < count; ++i) {
    KERNSMITH_RETURN_IF_ERROR(ExpectSameType(input, node.output(i)));
    slices[axis].first = i * slices[axis].count;
    KERNSMITH_ASSIGN_OR_RETURN(parts[i].layer,
                               PlanSlice(input.shape, slices, input.format.type, node.choice()));
    KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(parts[i].layer->output_shape(), i));
    parts[i].input = kDataInput;
    parts[i].output = i;
  }
  return MakeLayersStep(node, std::move(parts));
}

}  // namespace kernsmith
