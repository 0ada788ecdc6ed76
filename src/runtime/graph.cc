#include "src/runtime/graph.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"

namespace kernsmith {

size_t Tensor::elements() const { return SaturatingProduct(shape); }

size_t Tensor::bytes() const { return ByteSize(format.type, elements()); }

void Node::Set(std::string_view name, Attribute::Value value) {
  std::erase_if(attributes, [&](const Attribute& old) { return old.name == name; });
  attributes.push_back({std::string(name), std::move(value)});
}

Node MakeNode(const Node& original, std::string_view op, std::vector<TensorId> inputs,
              std::vector<TensorId> outputs, Attributes attributes) {
  return {FindOperator(op),      std::move(inputs), std::move(outputs),
          std::move(attributes), original.index,    original.source_name};
}

TensorId Graph::AddResult(const TensorFormat& format) {
  tensors.push_back({.format = format, .declared_type = format.type});
  return static_cast<TensorId>(tensors.size() - 1);
}

TensorId Graph::AddConstant(const TensorFormat& format, Shape shape,
                            std::span<const std::byte> bytes) {
  const auto words = std::make_shared<std::vector<uint64_t>>(bytes.size() / sizeof(uint64_t) + 1);
  if (!bytes.empty()) std::memcpy(words->data(), bytes.data(), bytes.size());
  storage.push_back(words);
  const TensorId id = AddResult(format);
  tensors[id].shape = std::move(shape);
  tensors[id].is_constant = true;
  tensors[id].data = words->data();
  tensors[id].identity = reinterpret_cast<uintptr_t>(words->data());
  return id;
}

bool HasEffects(std::span<const Tensor> tensors, const Node& node) {
  return std::ranges::any_of(
             node.inputs,
             [&](TensorId id) { return id != kNoTensor && tensors[id].is_variable; }) ||
         std::ranges::any_of(node.attributes, [](const Attribute& attribute) {
           return std::holds_alternative<GraphHandle>(attribute.value);
         });
}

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
  return Concat("operator ", node.index, " (", node.source_name, ")");
}

std::string DescribeTensor(TensorId id, std::string_view name) {
  return name.empty() ? Concat("tensor ", id) : Concat("tensor ", id, " (", Quote(name), ")");
}

Status CheckTensorSize(const Shape& shape, DataType type, size_t max_bytes) {
  if (shape.size() > kMaxRank) {
    return Unsupported("rank ", shape.size(), " is past the limit of ", kMaxRank);
  }
  // The strides of an empty tensor must not overflow either.
  size_t span = 1;
  for (const size_t size : shape) span = SaturatingProduct({span, std::max<size_t>(size, 1)});
  if (ByteSize(type, span) <= max_bytes) return {};
  return Unsupported("shape ", shape, " is past the limit of ", max_bytes, " bytes");
}

}  // namespace kernsmith
