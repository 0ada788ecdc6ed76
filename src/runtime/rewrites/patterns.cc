#include "src/runtime/rewrites/patterns.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kernsmith {

bool IsOnFloats(const Graph& graph, const Node& node) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == kNoTensor) return false;
    const Tensor& input = graph.tensors[node.inputs[i]];
    const bool is_setting =
        i < node.uses.size() && node.uses[i] != InputUse::kRun && node.uses[i] != InputUse::kPack;
    if (input.is_variable || (input.format.type != DataType::kFloat32 && !is_setting)) return false;
  }
  return std::ranges::all_of(node.outputs, [&](TensorId id) {
    return graph.tensors[id].format.type == DataType::kFloat32 && !graph.tensors[id].is_variable;
  });
}

bool HasActivation(const Node& node) {
  return node.Get("activation", Activation::kNone) != Activation::kNone;
}

std::optional<float> ScalarValue(const Graph& graph, TensorId id, size_t rank) {
  const Tensor& tensor = graph.tensors[id];
  if (!tensor.is_constant || tensor.data == nullptr || tensor.format.type != DataType::kFloat32 ||
      tensor.elements() != 1 || tensor.shape.size() > rank) {
    return std::nullopt;
  }
  return *static_cast<const float*>(tensor.data);
}

std::optional<std::vector<int64_t>> IntegerValues(const Graph& graph, TensorId id) {
  const Tensor& tensor = graph.tensors[id];
  if (!tensor.is_constant || tensor.data == nullptr || tensor.elements() > kMaxRank)
    return std::nullopt;
  std::vector<int64_t> values(tensor.elements());
  if (tensor.format.type == DataType::kInt32) {
    std::copy_n(static_cast<const int32_t*>(tensor.data), values.size(), values.begin());
  } else if (tensor.format.type != DataType::kInt64) {
    return std::nullopt;
  } else if (!values.empty()) {
    std::memcpy(values.data(), tensor.data, tensor.bytes());
  }
  return values;
}

std::optional<std::vector<int64_t>> RequestedShape(const Graph& graph, const Node& reshape) {
  if (reshape.inputs.size() > 1 && graph.tensors[reshape.inputs[1]].shape.size() == 1) {
    return IntegerValues(graph, reshape.inputs[1]);
  }
  const auto* sizes = reshape.Find<std::vector<int64_t>>("shape");
  return sizes == nullptr ? std::nullopt : std::optional(*sizes);
}

std::optional<Scaling> AsScaling(const Graph& graph, const Node& node) {
  if (!IsOnFloats(graph, node) || HasActivation(node)) return std::nullopt;
  if (node.Is("NEG")) return Scaling{node.inputs[0], -1};
  const bool divides = node.Is("DIV");
  if (!divides && !node.Is("MUL")) return std::nullopt;
  for (size_t side = divides ? 1 : 0; side < 2; ++side) {
    const TensorId other = node.inputs[1 - side];
    const auto value = ScalarValue(graph, node.inputs[side], graph.tensors[other].shape.size());
    if (value && std::isnormal(*value)) return Scaling{other, divides ? 1.0 / *value : *value};
  }
  return std::nullopt;
}

}  // namespace kernsmith
