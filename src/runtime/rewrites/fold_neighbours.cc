#include <algorithm>
#include <vector>

#include "src/base/quantization.h"
#include "src/runtime/operator.h"
#include "src/runtime/rewrites/rewrites.h"

namespace kernsmith {
namespace {

bool KeepsFormat(const Graph& graph, const Node& node) {
  const TensorFormat& format = graph.tensors[node.inputs[0]].format;
  return format == graph.tensors[node.outputs[0]].format &&
         (format.type == DataType::kFloat32 || IsQuantized(format.type));
}

void FoldPad(Graph& graph, const Node& pad, Node& convolution) {
  const Tensor& paddings = graph.tensors[pad.inputs[1]];
  if (!KeepsFormat(graph, pad) || paddings.data == nullptr || paddings.shape != Shape{4, 2} ||
      convolution.Find<std::vector<int64_t>>("pads") != nullptr) {
    return;
  }
  const std::vector<int64_t> amounts = NodeView(graph.tensors, pad).Integers(1);
  for (size_t i = 0; i < amounts.size(); ++i) {
    const bool is_spatial = i >= 2 && i < 6;
    if (amounts[i] < 0 || amounts[i] > (is_spatial ? UINT16_MAX : 0)) return;
  }
  convolution.Set("pads", std::vector(amounts.begin() + 2, amounts.begin() + 6));
  convolution.inputs[0] = pad.inputs[0];
}

// The two swap outputs, which leaves the activation's own unread.
void FoldActivation(const Graph& graph, Node& producer, Node& activation) {
  if (!producer.op->traits.clamps || producer.Get<Activation>("activation") != Activation::kNone ||
      !KeepsFormat(graph, activation)) {
    return;
  }
  producer.Set("activation", activation.Is("RELU") ? Activation::kRelu : Activation::kRelu6);
  std::swap(producer.outputs, activation.outputs);
}

}  // namespace

void FoldNeighbours(Graph& graph, const KernelChoice& /*choice*/) {
  const GraphIndex index(graph);
  for (Node& node : graph.nodes) {
    if (node.Is("CONV_2D") || node.Is("DEPTHWISE_CONV_2D")) {
      if (const Node* pad = index.SoleProducer(node.inputs[0], "PAD")) FoldPad(graph, *pad, node);
    } else if (node.Is("RELU") || node.Is("RELU6")) {
      Node* producer = index.Producer(node.inputs[0]);
      if (producer != nullptr && index.Uses(node.inputs[0]) == 1)
        FoldActivation(graph, *producer, node);
    }
  }
}

}  // namespace kernsmith
