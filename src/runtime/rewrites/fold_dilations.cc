// TensorFlow writes a dilated convolution as
//
//   SPACE_TO_BATCH_ND -> a convolution of stride 1 without padding -> BATCH_TO_SPACE_ND
//
// The block is the dilation, and what is padded and not cropped again is the padding. Along one
// axis the tensors have rank 3, and an axis of size 1 is added and removed round the convolution.

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "src/runtime/operator.h"
#include "src/runtime/rewrites/rewrites.h"

namespace kernsmith {
namespace {

struct Wrapping {
  const Node* to_batch = nullptr;
  const Node* convolution = nullptr;
  const Node* to_space = nullptr;
  int32_t added_axis = 0;  // 1 or 2 if the tensors have rank 3.
};

struct Dilation {
  std::vector<int64_t> factors;
  std::vector<int64_t> pads;
};

const Node* SoleProducerAmong(const GraphIndex& index, TensorId id,
                              std::initializer_list<const char*> ops) {
  for (const char* op : ops) {
    if (const Node* node = index.SoleProducer(id, op)) return node;
  }
  return nullptr;
}

// The axis of size 1 that `image` has and `sequence` lacks, or 0.
int32_t AddedAxis(const Shape& sequence, const Shape& image) {
  if (sequence.size() != 3 || sequence[1] < 2) return 0;
  if (image == Shape{sequence[0], 1, sequence[1], sequence[2]}) return 1;
  return image == Shape{sequence[0], sequence[1], 1, sequence[2]} ? 2 : 0;
}

std::optional<Wrapping> FindWrapping(const Graph& graph, const GraphIndex& index,
                                     const Node& to_space) {
  const auto keeps_format = [&](const Node* node) {
    return node == nullptr ||
           graph.tensors[node->inputs[0]].format == graph.tensors[node->outputs[0]].format;
  };
  const Node* squeeze = SoleProducerAmong(index, to_space.inputs[0], {"SQUEEZE", "RESHAPE"});
  const Node* convolution =
      SoleProducerAmong(index, (squeeze != nullptr ? squeeze : &to_space)->inputs[0],
                        {"CONV_2D", "DEPTHWISE_CONV_2D"});
  if (convolution == nullptr) return std::nullopt;
  const Node* expand = SoleProducerAmong(index, convolution->inputs[0], {"EXPAND_DIMS", "RESHAPE"});
  const Node* to_batch = index.SoleProducer((expand != nullptr ? expand : convolution)->inputs[0],
                                            "SPACE_TO_BATCH_ND");
  if (to_batch == nullptr || (squeeze == nullptr) != (expand == nullptr) ||
      !std::ranges::all_of(std::initializer_list<const Node*>{to_batch, expand, squeeze, &to_space},
                           keeps_format)) {
    return std::nullopt;
  }
  if (expand == nullptr) return Wrapping{to_batch, convolution, &to_space};
  const auto shape = [&](TensorId id) -> const Shape& { return graph.tensors[id].shape; };
  const int32_t axis = AddedAxis(shape(expand->inputs[0]), shape(expand->outputs[0]));
  if (axis == 0 || axis != AddedAxis(shape(squeeze->outputs[0]), shape(squeeze->inputs[0])))
    return std::nullopt;
  return Wrapping{to_batch, convolution, &to_space, axis};
}

bool IsUndilatedAndUnpadded(const Node& convolution) {
  for (const char* name : {"stride_height", "stride_width", "dilation_height", "dilation_width"}) {
    if (convolution.Get<int64_t>(name, 1) != 1) return false;
  }
  return convolution.Get("padding", Padding::kValid) == Padding::kValid &&
         convolution.Find<std::vector<int64_t>>("pads") == nullptr;
}

std::optional<Dilation> FindDilation(Graph& graph, const Wrapping& wrapping) {
  const auto integers = [&](const Node* node, size_t i) {
    const bool is_known = graph.tensors[node->inputs[i]].data != nullptr;
    return is_known ? NodeView(graph.tensors, *node).Integers(i) : std::vector<int64_t>();
  };
  Dilation dilation = {integers(wrapping.to_batch, 1), integers(wrapping.to_batch, 2)};
  const std::vector<int64_t> crops = integers(wrapping.to_space, 2);
  const size_t axes = wrapping.added_axis == 0 ? 2 : 1;
  if (dilation.factors.size() != axes || dilation.factors != integers(wrapping.to_space, 1) ||
      dilation.pads.size() != 2 * axes || crops.size() != 2 * axes ||
      std::ranges::min(dilation.factors) < 1 || std::ranges::max(dilation.factors) > UINT16_MAX) {
    return std::nullopt;
  }
  for (size_t i = 0; i < crops.size(); ++i) {
    if (crops[i] < 0 || crops[i] > dilation.pads[i] || dilation.pads[i] > UINT16_MAX)
      return std::nullopt;
    dilation.pads[i] -= crops[i];
  }
  if (wrapping.added_axis != 0) {
    const bool is_first = wrapping.added_axis == 1;
    dilation.factors.insert(is_first ? dilation.factors.begin() : dilation.factors.end(), 1);
    dilation.pads.insert(is_first ? dilation.pads.begin() : dilation.pads.end(), 2, 0);
  }
  return dilation;
}

// A result like `outer`, with the added axis.
TensorId AddImage(Graph& graph, TensorId outer, int32_t added_axis) {
  const TensorId image = graph.AddResult(graph.tensors[outer].format);
  Shape shape = graph.tensors[outer].shape;
  if (shape.size() == 3) shape.insert(shape.begin() + added_axis, 1);
  graph.tensors[image].shape = std::move(shape);
  return image;
}

// Appends the nodes that take the place of `wrapping.to_space`.
void AppendDilated(Graph& graph, const Wrapping& wrapping, const Dilation& dilation,
                   std::vector<Node>& nodes) {
  const Node& old = *wrapping.convolution;
  Node convolution =
      MakeNode(old, old.op->name, old.inputs, wrapping.to_space->outputs, old.attributes);
  convolution.inputs[0] = wrapping.to_batch->inputs[0];
  convolution.Set("dilation_height", dilation.factors[0]);
  convolution.Set("dilation_width", dilation.factors[1]);
  convolution.Set("pads", dilation.pads);
  if (wrapping.added_axis == 0) {
    nodes.push_back(std::move(convolution));
    return;
  }
  const TensorId sequence = convolution.inputs[0], result = convolution.outputs[0];
  const TensorId axis =
      graph.AddConstant({DataType::kInt32}, {1}, std::as_bytes(std::span(&wrapping.added_axis, 1)));
  const TensorId image = convolution.inputs[0] = AddImage(graph, sequence, wrapping.added_axis);
  const TensorId convolved = convolution.outputs[0] = AddImage(graph, result, wrapping.added_axis);
  nodes.push_back(MakeNode(*wrapping.to_batch, "EXPAND_DIMS", {sequence, axis}, {image}));
  nodes.push_back(std::move(convolution));
  nodes.push_back(MakeNode(*wrapping.to_space, "SQUEEZE", {convolved}, {result},
                           {{"axes", std::vector<int64_t>{wrapping.added_axis}}}));
}

}  // namespace

void FoldDilations(Graph& graph, const KernelChoice& /*choice*/) {
  const auto is_to_space = [](const Node& node) { return node.Is("BATCH_TO_SPACE_ND"); };
  if (std::ranges::none_of(graph.nodes, is_to_space)) return;
  const GraphIndex index(graph);
  std::vector<Node> nodes;
  for (const Node& node : graph.nodes) {
    const std::optional<Wrapping> wrapping =
        is_to_space(node) ? FindWrapping(graph, index, node) : std::nullopt;
    const std::optional<Dilation> dilation =
        wrapping && IsUndilatedAndUnpadded(*wrapping->convolution) ? FindDilation(graph, *wrapping)
                                                                   : std::nullopt;
    if (wrapping && dilation) {
      AppendDilated(graph, *wrapping, *dilation, nodes);
    } else {
      nodes.push_back(node);
    }
  }
  graph.nodes = std::move(nodes);
}

}  // namespace kernsmith
