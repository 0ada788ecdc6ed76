#include "src/runtime/rewrites/rewrites.h"

#include <algorithm>
#include <utility>

#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

// Those that only save work, in the order in which they run.
constexpr Rewrite* kOptimizations[] = {
    RecogniseActivations, FoldDilations, CancelTransposes,           FoldNeighbours, FuseNorms,
    FuseRotaryEmbedding,  FuseAttention, FoldTransposesIntoProducts,
};

void DropUnreadNodes(Graph& graph) {
  std::vector<bool> is_read(graph.tensors.size());
  for (const TensorId id : graph.outputs) is_read[id] = true;
  std::vector<Node> kept;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (!HasEffects(graph.tensors, *node) &&
        std::ranges::none_of(node->outputs, [&](TensorId id) { return is_read[id]; })) {
      continue;
    }
    for (const TensorId id : node->inputs) {
      if (id != kNoTensor) is_read[id] = true;
    }
    kept.push_back(std::move(*node));
  }
  std::ranges::reverse(kept);
  graph.nodes = std::move(kept);
}

}  // namespace

GraphIndex::GraphIndex(Graph& graph) : producers_(graph.tensors.size()), uses_(CountUses(graph)) {
  for (Node& node : graph.nodes) {
    for (const TensorId id : node.outputs) producers_[id] = &node;
  }
}

Node* GraphIndex::SoleProducer(TensorId id, std::string_view op) const {
  Node* node = Producer(id);
  return node != nullptr && uses_[id] == 1 && node->Is(op) ? node : nullptr;
}

std::vector<int64_t> PermutationOf(Graph& graph, const Node& transpose) {
  const Tensor& given = graph.tensors[transpose.inputs[1]];
  if (given.data == nullptr || given.shape.size() != 1 || given.shape[0] < 2 ||
      given.shape[0] > kMaxRank ||
      graph.tensors[transpose.inputs[0]].format != graph.tensors[transpose.outputs[0]].format) {
    return {};
  }
  std::vector<int64_t> axes = NodeView(graph.tensors, transpose).Integers(1);
  for (int64_t axis = 0; axis < std::ssize(axes); ++axis) {
    if (std::ranges::count(axes, axis) != 1) return {};
  }
  return axes;
}

void RewriteGraph(Graph& graph, const KernelChoice& choice, bool keep_nodes) {
  RequantizeMovedCodes(graph, choice);
  for (Rewrite* rewrite : kOptimizations) {
    if (keep_nodes) break;
    rewrite(graph, choice);
    DropUnreadNodes(graph);
  }
  RecodeActivations(graph, choice);
}

}  // namespace kernsmith
