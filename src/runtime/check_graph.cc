#include "src/runtime/check_graph.h"

#include <vector>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/runtime/limits.h"
#include "src/runtime/node_context.h"

namespace kernsmith {
namespace {

Status CheckTensor(const Tensor& tensor) {
  if (tensor.data == nullptr && !tensor.channel_scales.empty()) {
    return Unsupported("it has a scale for each channel, but is not constant");
  }
  const bool is_index = tensor.format.type == DataType::kInt32;
  if (tensor.data != nullptr && tensor.elements() == 0 && !(is_index && tensor.shape.size() == 1)) {
    return Unsupported("shape ", tensor.shape, " is empty");
  }
  return CheckInputFormat(tensor.format, "its");
}

// Operators pack or copy each constant that they use, however many others share it.
Status CheckConstantBytes(const Graph& graph) {
  size_t bytes = 0;
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.inputs) {
      if (id == kNoTensor || graph.tensors[id].data == nullptr) continue;
      bytes = SaturatingSum(bytes, graph.tensors[id].bytes());
    }
  }
  if (bytes <= kMaxPlannedBytes) return {};
  return Unsupported("the operators' constants are past the limit of ", kMaxPlannedBytes, " bytes");
}

}  // namespace

Status CheckGraph(const Graph& graph) {
  std::vector<bool> written(graph.tensors.size());
  for (TensorId id = 0; id < written.size(); ++id) {
    if (const Status status = CheckTensor(graph.tensors[id]); !status.ok()) {
      return WithContext(status, DescribeTensor(graph, id));
    }
    written[id] = graph.tensors[id].data != nullptr;
  }
  for (const TensorId id : graph.inputs) {
    if (written[id]) {
      return InvalidArgument("input ", DescribeTensor(graph, id), " is constant, or listed twice");
    }
    const Tensor& input = graph.tensors[id];
    if (const Status status = CheckTensorSize(input.shape, input.format.type); !status.ok()) {
      return WithContext(status, "input ", DescribeTensor(graph, id));
    }
    written[id] = true;
  }
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.inputs) {
      if (id == kNoTensor || written[id]) continue;
      return InvalidArgument(DescribeNode(node), " reads ", DescribeTensor(graph, id),
                             " before it is written: the graph is out of order or has a cycle");
    }
    for (const TensorId id : node.outputs) {
      if (written[id]) {
        return InvalidArgument(DescribeNode(node), " writes ", DescribeTensor(graph, id),
                               ", which already has a value");
      }
      written[id] = true;
    }
  }
  if (graph.outputs.empty()) return InvalidArgument("the model has no outputs");
  for (const TensorId id : graph.outputs) {
    if (!written[id] || graph.tensors[id].elements() == 0) {
      return InvalidArgument("output ", DescribeTensor(graph, id), " is empty or never written");
    }
  }
  return CheckConstantBytes(graph);
}

}  // namespace kernsmith
