// AVERAGE_POOL_2D and MAX_POOL_2D.

#include <algorithm>

#include "src/base/errors.h"
#include "src/operators/pooling/pool.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {
namespace {

Result<PoolParams> ReadParams(const NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(ExpectLayerOperands(node, 1));
  const NodeOptions& options = node.options();
  const int32_t smallest = std::min(
      {options.window_height, options.window_width, options.stride_height, options.stride_width});
  if (smallest < 1) return InvalidArgument("a window size or stride is ", smallest);
  return PoolParams{
      .window_height = static_cast<size_t>(options.window_height),
      .window_width = static_cast<size_t>(options.window_width),
      .stride_height = static_cast<size_t>(options.stride_height),
      .stride_width = static_cast<size_t>(options.stride_width),
      .padding = options.padding,
      .activation = options.activation,
  };
}

}  // namespace

StepResult PrepareAveragePool2d(NodeContext& node) {
  KERNSMITH_ASSIGN_OR_RETURN(const PoolParams params, ReadParams(node));
  const Tensor& input = node.input(0);
  return MakeLayerStep(node,
                       PlanAveragePool(input.shape, params, input.format, node.RawOutputFormat(),
                                       input.declared_type, node.choice()));
}

StepResult PrepareMaxPool2d(NodeContext& node) {
  KERNSMITH_ASSIGN_OR_RETURN(const PoolParams params, ReadParams(node));
  const Tensor& input = node.input(0);
  return MakeLayerStep(
      node, PlanMaxPool(input.shape, params, input.format, node.RawOutputFormat(), node.choice()));
}

}  // namespace kernsmith
