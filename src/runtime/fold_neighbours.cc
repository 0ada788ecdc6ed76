#include <algorithm>
#include <vector>

#include "src/base/quantization.h"
#include "src/runtime/rewrites.h"

namespace kernsmith {
namespace {

// Whether the node has one output, in the format of its first input.
bool KeepsFormat(const Graph& graph, const Node& node, size_t inputs) {
  if (node.inputs.size() != inputs || node.outputs.size() != 1 ||
      std::ranges::count(node.inputs, kNoTensor) != 0) {
    return false;
  }
  const TensorFormat& format = graph.tensors[node.inputs[0]].format;
  return format == graph.tensors[node.outputs[0]].format &&
         (format.type == DataType::kFloat32 || IsQuantized(format.type));
}

bool FoldPad(const Graph& graph, const Node& pad, Node& convolution) {
  if (pad.op != Op::kPad || !KeepsFormat(graph, pad, 2) ||
      (convolution.op != Op::kConv2d && convolution.op != Op::kDepthwiseConv2d)) {
    return false;
  }
  const Tensor& paddings = graph.tensors[pad.inputs[1]];
  Shape shape = graph.tensors[pad.inputs[0]].shape;
  if (paddings.data == nullptr || paddings.format.type != DataType::kInt32 ||
      paddings.shape != Shape{4, 2} || shape.size() != 4) {
    return false;
  }
  const auto* amounts = static_cast<const uint32_t*>(paddings.data);
  for (size_t i = 0; i < 8; ++i) {
    const bool is_spatial = i >= 2 && i < 6;
    if (amounts[i] > (is_spatial ? UINT16_MAX : 0u)) return false;
    shape[i / 2] += amounts[i];
  }
  if (shape != graph.tensors[pad.outputs[0]].shape) return false;
  std::copy_n(amounts + 2, 4, convolution.options.folded_padding.begin());
  convolution.inputs[0] = pad.inputs[0];
  return true;
}

bool FoldActivation(const Graph& graph, Node& producer, const Node& activation) {
  const bool can_clamp = IsConvolution(producer.op) || producer.op == Op::kAdd ||
                         producer.op == Op::kSub || producer.op == Op::kMul;
  if ((activation.op != Op::kRelu && activation.op != Op::kRelu6) || !can_clamp ||
      producer.options.activation != Activation::kNone || producer.outputs.size() != 1 ||
      !KeepsFormat(graph, activation, 1) ||
      graph.tensors[activation.inputs[0]].shape != graph.tensors[activation.outputs[0]].shape) {
    return false;
  }
  producer.options.activation = activation.op == Op::kRelu ? Activation::kRelu : Activation::kRelu6;
  producer.outputs = activation.outputs;
  return true;
}

}  // namespace

void FoldNeighbours(Graph& graph) {
  const std::vector<uint32_t> uses = CountUses(graph);
  std::vector<Node*> producers(graph.tensors.size());
  std::vector<bool> folded(graph.nodes.size());
  for (Node& node : graph.nodes) {
    const TensorId input = node.inputs.empty() ? kNoTensor : node.inputs[0];
    Node* before = input != kNoTensor && uses[input] == 1 ? producers[input] : nullptr;
    Node* writer = &node;
    if (before != nullptr && FoldPad(graph, *before, node)) {
      folded[before - graph.nodes.data()] = true;
    } else if (before != nullptr && FoldActivation(graph, *before, node)) {
      folded[&node - graph.nodes.data()] = true;
      writer = before;
    }
    for (const TensorId id : node.outputs) producers[id] = writer;
  }
  std::vector<Node> kept;
  for (size_t i = 0; i < folded.size(); ++i) {
    if (!folded[i]) kept.push_back(std::move(graph.nodes[i]));
  }
  graph.nodes = std::move(kept);
}

}  // namespace kernsmith
