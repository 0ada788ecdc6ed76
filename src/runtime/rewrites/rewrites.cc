#include "src/runtime/rewrites/rewrites.h"

#include <algorithm>
#include <utility>

namespace kernsmith {
namespace {

// Those that only save work, in the order in which they run.
constexpr Rewrite* kOptimizations[] = {
    RecogniseActivations,
    FoldDilations,
    FoldNeighbours,
    FuseNorms,
    FuseRotaryEmbedding,
    FuseAttention,
    FoldTransposesIntoProducts,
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
