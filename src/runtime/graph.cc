#include "src/runtime/graph.h"

#include "src/base/sizes.h"
#include "src/base/text.h"

namespace kernsmith {

const char* OpName(Op op) {
  static constexpr const char* kNames[] = {
#define OPERATOR(name, text, ...) text,
#include "src/runtime/ops/operators.inc"
#undef OPERATOR
  };
  return kNames[static_cast<size_t>(op)];
}

size_t Tensor::elements() const { return SaturatingProduct(shape); }

size_t Tensor::bytes() const { return SaturatingProduct({elements(), ElementSize(format.type)}); }

std::vector<uint32_t> CountUses(const Graph& graph) {
  std::vector<uint32_t> uses(graph.tensors.size());
  for (const Node& node : graph.nodes) {
    for (const TensorId id : node.inputs) {
      if (id != kNoTensor) ++uses[id];
    }
  }
  for (const TensorId id : graph.outputs) ++uses[id];
  return uses;
}

std::string DescribeNode(const Node& node) {
  return Concat("operator ", node.index, " (", OpName(node.op), ")");
}

std::string DescribeTensor(const Graph& graph, TensorId id) {
  const std::string& name = graph.tensors[id].name;
  return name.empty() ? Concat("tensor ", id) : Concat("tensor ", id, " (", Quote(name), ")");
}

}  // namespace kernsmith
