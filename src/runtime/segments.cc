#include "src/runtime/segments.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

constexpr size_t kNone = SIZE_MAX;

// For each node, the number of its segment. A node that plans with a run-time value is a segment of
// its own, so that a loop which changes the value plans just that node again.
std::vector<size_t> AssignSegments(const Graph& graph) {
  // The segment whose planning can compute each tensor, from shapes and constants.
  std::vector<size_t> planned_in(graph.tensors.size(), kNone);
  std::vector<size_t> segments;
  size_t segment = 0;
  bool is_open = true;
  for (const Node& node : graph.nodes) {
    if (!std::exchange(is_open, true)) ++segment;
    bool stands_alone = node.implementation->AsControlFlow() != nullptr;
    bool is_plannable = !HasEffects(graph.tensors, node);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const TensorId id = node.inputs[i];
      if (id == kNoTensor || graph.tensors[id].is_constant || node.uses[i] == InputUse::kShape ||
          planned_in[id] == segment) {
        continue;
      }
      is_plannable = false;
      stands_alone = stands_alone || node.uses[i] == InputUse::kPlan;
    }
    if (stands_alone && !segments.empty() && segments.back() == segment) ++segment;
    is_open = !stands_alone;
    for (const TensorId id : node.outputs) planned_in[id] = is_plannable ? segment : kNone;
    segments.push_back(segment);
  }
  return segments;
}

// Marks the nodes whose values planning needs, and the inputs that it needs.
void TracePlanningNeeds(Segment& segment) {
  Graph& graph = segment.graph;
  std::vector<bool> needed(graph.tensors.size());
  for (size_t n = graph.nodes.size(); n-- > 0;) {
    Node& node = graph.nodes[n];
    node.decides_shapes =
        std::ranges::any_of(node.outputs, [&](TensorId id) { return needed[id]; });
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const bool is_needed = node.uses[i] == InputUse::kPlan ||
                             (node.decides_shapes && node.uses[i] == InputUse::kRun);
      if (is_needed && node.inputs[i] != kNoTensor) needed[node.inputs[i]] = true;
    }
  }
  for (const TensorId id : graph.inputs) segment.plans_with.push_back(needed[id]);
}

class Cutter {
 public:
  explicit Cutter(Graph& graph)
      : graph_(graph), uses_left_(CountUses(graph)), positions_(graph.tensors.size(), kNone) {
    for (size_t i = graph.outputs.size(); i-- > 0;) positions_[graph.outputs[i]] = i;
  }

  Segment Take(std::span<Node> nodes) {
    Segment segment;
    std::unordered_map<TensorId, TensorId> local_ids;
    const auto add = [&](TensorId id) {
      segment.graph.tensors.push_back(graph_.tensors[id]);
      return local_ids[id] = static_cast<TensorId>(segment.graph.tensors.size() - 1);
    };
    // Control flow takes and gives its operands by position, constant and unused ones too.
    const bool is_control = nodes[0].implementation->AsControlFlow() != nullptr;
    std::vector<TensorId> results;
    for (Node& node : nodes) {
      for (TensorId& id : node.inputs) {
        if (id == kNoTensor) continue;
        --uses_left_[id];
        if (is_control || !local_ids.contains(id)) {
          const TensorId local = add(id);
          if (is_control || !graph_.tensors[id].is_constant) {
            segment.inputs.push_back(id);
            segment.graph.inputs.push_back(local);
          }
        }
        id = local_ids[id];
      }
      for (TensorId& id : node.outputs) id = add(results.emplace_back(id));
      segment.graph.nodes.push_back(std::move(node));
    }
    for (const TensorId id : results) {
      if (uses_left_[id] == 0 && !is_control) continue;
      segment.outputs.push_back(id);
      segment.graph.outputs.push_back(local_ids[id]);
      segment.output_positions.push_back(positions_[id]);
    }
    TracePlanningNeeds(segment);
    return segment;
  }

 private:
  Graph& graph_;
  std::vector<uint32_t> uses_left_;
  std::vector<size_t> positions_;
};

}  // namespace

std::vector<Segment> CutIntoSegments(Graph& graph) {
  const std::vector<size_t> numbers = AssignSegments(graph);
  Cutter cutter(graph);
  std::vector<Segment> segments;
  for (size_t first = 0, end = 0; first < numbers.size(); first = end) {
    while (end < numbers.size() && numbers[end] == numbers[first]) ++end;
    segments.push_back(cutter.Take(std::span(graph.nodes).subspan(first, end - first)));
  }
  graph.nodes = {};
  return segments;
}

}  // namespace kernsmith
