// RESHAPE and SQUEEZE: the same bytes under another shape.

#include <algorithm>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/runtime/limits.h"
#include "src/runtime/node_context.h"

namespace kernsmith {
namespace {

StepResult Relabel(NodeContext& node, const Shape& shape) {
  const DataType from = node.input(0).format.type, to = node.output().format.type;
  if (from != to) return InvalidArgument("it cannot turn ", from, " into ", to);
  KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(shape));
  return MakeCopyStep(node.output().bytes());
}

// From input 1 if that is a vector, otherwise from the options.
Result<std::vector<int64_t>> RequestedSizes(NodeContext& node) {
  if (node.has_input(1)) {
    if (node.input(1).shape.size() == 1) return node.TakeIntegers(1, "shape");
    node.IgnoreInput(1);
  }
  const std::span<const int32_t> sizes = node.options().dimensions;
  if (sizes.size() > kMaxRank) return Unsupported("rank ", sizes.size(), " is past the limit");
  // Old converters wrote a scalar's shape as [0].
  if (sizes.size() == 1 && sizes[0] == 0) return std::vector<int64_t>{};
  return std::vector<int64_t>(sizes.begin(), sizes.end());
}

}  // namespace

StepResult PrepareReshape(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1, 1));
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<int64_t> sizes, RequestedSizes(node));

  Shape shape;
  size_t open_axis = SIZE_MAX;
  for (const int64_t size : sizes) {
    if (size == -1 && open_axis == SIZE_MAX) {
      open_axis = shape.size();
    } else if (size < 1 || size > INT32_MAX) {
      return InvalidArgument("it cannot make an axis of size ", size);
    }
    shape.push_back(size == -1 ? 1 : static_cast<size_t>(size));
  }
  // A converter that fixed its own batch size has written it here, alone or times other sizes.
  if (const auto [from, to] = node.batch(); to != 0 && !shape.empty() && open_axis != 0) {
    const Shape& input = node.input(0).shape;
    if (open_axis == SIZE_MAX) {
      open_axis = 0;
      shape[0] = 1;
    } else if (shape[0] == from && !input.empty() && input[0] == to) {
      shape[0] = to;
    }
  }

  const size_t elements = node.input(0).elements(), fixed = SaturatingProduct(shape);
  if (open_axis == SIZE_MAX ? fixed != elements : elements % fixed != 0) {
    return InvalidArgument("it cannot reshape ", node.input(0).shape, " to ", shape);
  }
  if (open_axis != SIZE_MAX) shape[open_axis] = elements / fixed;
  return Relabel(node, shape);
}

StepResult PrepareSqueeze(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
  const std::span<const int32_t> axes = node.options().dimensions;
  if (axes.size() > kMaxRank) return InvalidArgument("it lists ", axes.size(), " axes");
  const Shape& input = node.input(0).shape;

  uint32_t listed = 0;
  for (const int32_t entry : axes) {
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, ResolveAxis(entry, input.size()));
    if (input[axis] != 1) return InvalidArgument("axis ", axis, " of ", input, " is not of size 1");
    listed |= 1u << axis;
  }
  Shape shape;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    const bool dropped = axes.empty() ? input[axis] == 1 : (listed >> axis & 1) != 0;
    if (!dropped) shape.push_back(input[axis]);
  }
  return Relabel(node, shape);
}

}  // namespace kernsmith
