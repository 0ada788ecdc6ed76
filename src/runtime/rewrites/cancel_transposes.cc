#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "src/runtime/operator.h"
#include "src/runtime/rewrites/rewrites.h"

namespace kernsmith {
namespace {

// The nodes before one TRANSPOSE, back to its inverses. They can as well work in the order of axes
// that it restores.
class TransposedRegion {
 public:
  TransposedRegion(Graph& graph, const GraphIndex& index, std::vector<int64_t> axes)
      : graph_(graph), index_(index), axes_(std::move(axes)) {}

  bool CanReorder(TensorId id, size_t depth = 0) const {
    if (SourceOf(id) != kNoTensor) return true;
    if (graph_.tensors[id].is_constant) return depth > 0 && IsPlainVector(graph_.tensors[id]);
    const Node* node = WriterOf(id);
    if (node == nullptr || index_.Uses(id) != 1 || depth == kMaxDepth) return false;
    const auto can = [&](TensorId input) {
      return input != kNoTensor && CanReorder(input, depth + 1);
    };
    if (node->op->traits.elementwise) return std::ranges::all_of(node->inputs, can);
    if (!node->Is("PAD")) return false;
    const Tensor& paddings = graph_.tensors[node->inputs[1]];
    return paddings.data != nullptr && paddings.shape == Shape{axes_.size(), 2} &&
           can(node->inputs[0]);
  }

  // Returns a tensor that holds this one's transposition.
  TensorId Reorder(TensorId id) {
    if (const TensorId source = SourceOf(id); source != kNoTensor) return source;
    if (graph_.tensors[id].is_constant) {
      const Tensor tensor = graph_.tensors[id];
      return graph_.AddConstant(tensor.format, Reordered(tensor.shape),
                                {static_cast<const std::byte*>(tensor.data), tensor.bytes()});
    }
    Node& node = *WriterOf(id);
    if (node.Is("PAD")) {
      node.inputs[0] = Reorder(node.inputs[0]);
      node.inputs[1] = ReorderPaddings(node);
    } else {
      for (TensorId& input : node.inputs) input = Reorder(input);
    }
    graph_.tensors[id].shape = Reordered(graph_.tensors[id].shape);
    return id;
  }

  // Null too if an earlier region has given the writer another output.
  Node* WriterOf(TensorId id) const {
    Node* node = index_.Producer(id);
    return node != nullptr && node->outputs[0] == id ? node : nullptr;
  }

 private:
  static constexpr size_t kMaxDepth = 8;

  // What an inverse transposition makes this tensor from, or kNoTensor.
  TensorId SourceOf(TensorId id) const {
    const Node* node = WriterOf(id);
    if (node == nullptr || !node->Is("TRANSPOSE")) return kNoTensor;
    const std::vector<int64_t> first = PermutationOf(graph_, *node);
    // A variable may be written between the nodes.
    const Tensor& source = graph_.tensors[node->inputs[0]];
    if (first.size() != axes_.size() || source.is_constant || source.is_variable) return kNoTensor;
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      if (first[axes_[axis]] != static_cast<int64_t>(axis)) return kNoTensor;
    }
    return node->inputs[0];
  }

  // With one long axis at most, transposing moves no byte.
  bool IsPlainVector(const Tensor& tensor) const {
    constexpr size_t kMaxBytes = 1 << 14;  // Each use is a copy.
    return tensor.data != nullptr && tensor.channels.scales.empty() &&
           tensor.bytes() <= kMaxBytes && tensor.shape.size() <= axes_.size() &&
           std::ranges::count(tensor.shape, 1u) + 1 >= std::ssize(tensor.shape);
  }

  // A shorter shape gains leading axes of 1, as in broadcasting.
  Shape Reordered(const Shape& shape) const {
    Shape result;
    for (const int64_t axis : axes_) {
      const size_t from_end = axes_.size() - axis;
      result.push_back(from_end <= shape.size() ? shape[shape.size() - from_end] : 1);
    }
    return result;
  }

  TensorId ReorderPaddings(const Node& pad) {
    const std::vector<int64_t> given = NodeView(graph_.tensors, pad).Integers(1);
    std::vector<int64_t> amounts;
    for (const int64_t axis : axes_)
      amounts.insert(amounts.end(), {given[2 * axis], given[2 * axis + 1]});
    return graph_.AddConstant({DataType::kInt64}, {axes_.size(), 2},
                              std::as_bytes(std::span(amounts)));
  }

  Graph& graph_;
  const GraphIndex& index_;
  std::vector<int64_t> axes_;
};

}  // namespace

void CancelTransposes(Graph& graph, const KernelChoice& /*choice*/) {
  const GraphIndex index(graph);
  for (Node& node : graph.nodes) {
    if (!node.Is("TRANSPOSE")) continue;
    std::vector<int64_t> axes = PermutationOf(graph, node);
    if (axes.empty()) continue;
    TransposedRegion region(graph, index, std::move(axes));
    const TensorId input = node.inputs[0];
    if (!region.CanReorder(input)) continue;
    if (const TensorId result = region.Reorder(input); result != input) {
      node = MakeNode(node, "IDENTITY", {result}, node.outputs);
    } else {
      // The two swap outputs, which leaves the transpose's own unread.
      std::swap(region.WriterOf(input)->outputs, node.outputs);
    }
  }
}

}  // namespace kernsmith
