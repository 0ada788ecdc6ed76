#include <algorithm>
#include <utility>

#include "src/base/quantization.h"
#include "src/runtime/rewrites/rewrites.h"

namespace kernsmith {
namespace {

// Codes with no scale stand for nothing but themselves.
bool HasScale(const TensorFormat& format) {
  return (IsQuantized(format.type) || format.type == DataType::kInt16) && format.scale != 0;
}

}  // namespace

void RequantizeMovedCodes(Graph& graph, const KernelChoice& choice) {
  if (choice.requantization == Requantization::kTflite) return;
  for (Node& node : std::exchange(graph.nodes, {})) {
    const auto source = std::ranges::find_if(node.inputs, [&](TensorId id) {
      return id != kNoTensor && HasScale(graph.tensors[id].format);
    });
    std::vector<Node> conversions;
    for (TensorId& id : node.outputs) {
      if (!node.op->traits.moves_codes || source == node.inputs.end()) break;
      const TensorFormat from = graph.tensors[*source].format, to = graph.tensors[id].format;
      if (from == to || from.type != to.type || !HasScale(to)) continue;
      const TensorId result = std::exchange(id, graph.AddResult(from));
      graph.tensors[id].shape = graph.tensors[result].shape;
      conversions.push_back(MakeNode(node, "QUANTIZE", {id}, {result}));
    }
    graph.nodes.push_back(std::move(node));
    std::ranges::move(conversions, std::back_inserter(graph.nodes));
  }
}

}  // namespace kernsmith
