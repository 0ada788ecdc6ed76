#include "src/runtime/typical_shapes.h"

#include <algorithm>
#include <vector>

#include "src/runtime/evaluate.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

// An open axis is stored as 1. Unless it is the batch, real inputs are much longer.
constexpr size_t kTypicalOpenSize = 128;

bool Uses(const Node& node, InputUse use) { return std::ranges::count(node.uses, use) > 0; }

bool HasPlanValues(const std::vector<Tensor>& tensors, const Node& node) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.uses[i] == InputUse::kPlan && tensors[node.inputs[i]].data == nullptr) return false;
  }
  return true;
}

}  // namespace

Status InferTypicalShapes(Graph& graph, const CompileOptions& options) {
  const size_t max_bytes = options.limits.run_bytes;
  std::vector<Tensor> tensors = graph.tensors;
  bool is_certain = true;
  for (const TensorId id : graph.inputs) {
    Tensor& input = tensors[id];
    for (size_t axis = 1; axis < input.shape.size(); ++axis) {
      if ((input.open_axes >> axis & 1) != 0 && input.shape[axis] <= 1) {
        input.shape[axis] = kTypicalOpenSize;
      }
    }
    is_certain = is_certain && input.open_axes == 0;
  }
  for (Tensor& tensor : tensors) {
    if (tensor.data == nullptr && !tensor.is_variable &&
        !CheckTensorSize(tensor.shape, tensor.format.type, max_bytes).ok()) {
      tensor.shape.clear();
    }
  }

  Evaluator evaluator(options.choice, options.limits.weight_bytes / 8);
  std::vector<std::vector<Buffer>> values;
  for (const Node& node : graph.nodes) {
    if (node.implementation->AsControlFlow() != nullptr || !HasPlanValues(tensors, node)) {
      is_certain = false;
      continue;
    }
    if (const Status status = InferNodeShapes(tensors, node, max_bytes); !status.ok()) {
      if (is_certain) return WithContext(status, DescribeNode(node));
      continue;
    }
    if (CanEvaluate(tensors, node) && IsShort(tensors, node) && !Uses(node, InputUse::kPack)) {
      if (auto buffers = evaluator.Evaluate(tensors, node); buffers.ok())
        values.push_back(*std::move(buffers));
    }
  }
  for (size_t id = 0; id < tensors.size(); ++id)
    graph.tensors[id].shape = std::move(tensors[id].shape);
  return {};
}

}  // namespace kernsmith
