#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "src/runtime/rewrites/rewrites.h"

namespace kernsmith {
namespace {

// The permutation, if it leaves the last axis among the last `innermost`. Otherwise nothing.
std::vector<int64_t> FoldableAxes(Graph& graph, const Node& transpose, ptrdiff_t innermost) {
  std::vector<int64_t> axes = PermutationOf(graph, transpose);
  if (axes.end() - std::ranges::find(axes, std::ssize(axes) - 1) > innermost) return {};
  return axes;
}

bool Folds(Node& product, const char* name, std::vector<int64_t> axes) {
  if (axes.empty() || product.Find<std::vector<int64_t>>(name) != nullptr) return false;
  product.Set(name, std::move(axes));
  return true;
}

}  // namespace

void FoldTransposesIntoProducts(Graph& graph, const KernelChoice& /*choice*/) {
  const GraphIndex index(graph);
  for (Node& node : graph.nodes) {
    if (!node.Is("BATCH_MATMUL")) continue;
    for (const size_t i : {0, 1}) {
      const Node* transpose = index.SoleProducer(node.inputs[i], "TRANSPOSE");
      if (transpose == nullptr) continue;
      const Tensor& source = graph.tensors[transpose->inputs[0]];
      // A variable may be written between the two nodes.
      if (!source.is_constant && !source.is_variable &&
          Folds(node, i == 0 ? "left_axes" : "right_axes", FoldableAxes(graph, *transpose, 2))) {
        node.inputs[i] = transpose->inputs[0];
      }
    }
  }
  // A transpose between two products has gone into the second, and must stay out of the first.
  const GraphIndex folded(graph);
  for (Node& node : graph.nodes) {
    if (!node.Is("TRANSPOSE")) continue;
    Node* product = folded.SoleProducer(node.inputs[0], "BATCH_MATMUL");
    // The two swap outputs, which leaves the transpose's own unread.
    if (product != nullptr && Folds(*product, "output_axes", FoldableAxes(graph, node, 1))) {
      std::swap(product->outputs, node.outputs);
    }
  }
}

}  // namespace kernsmith
