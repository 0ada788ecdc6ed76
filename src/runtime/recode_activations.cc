// Convolutions and (DE)QUANTIZE read and write either 8-bit type. Every other operator wants one
// type for all its operands, so the tensors that such operators join are recoded all or none.

#include <memory>
#include <numeric>
#include <unordered_map>
#include <utility>
#include <vector>

#include "src/base/quantization.h"
#include "src/runtime/rewrites.h"

namespace kernsmith {
namespace {

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  TensorId Find(TensorId id) {
    while (parents_[id] != id) id = parents_[id] = parents_[parents_[id]];
    return id;
  }
  void Join(TensorId a, TensorId b) { parents_[Find(a)] = Find(b); }

 private:
  std::vector<TensorId> parents_;
};

// The 8-bit output whose type the node's inputs must share, if there is one.
TensorId TypeSetter(const Graph& graph, const Node& node) {
  const bool joins = !IsConvolution(node.op) && node.op != Op::kQuantize && !node.outputs.empty() &&
                     IsQuantized(graph.tensors[node.outputs[0]].format.type);
  return joins ? node.outputs[0] : kNoTensor;
}

std::vector<bool> ChooseTensors(const Graph& graph, DataType type) {
  const size_t count = graph.tensors.size();
  DisjointSets sets(count);
  std::vector<TensorId> wanted, pinned = graph.inputs;
  pinned.insert(pinned.end(), graph.outputs.begin(), graph.outputs.end());
  for (const Node& node : graph.nodes) {
    if (IsConvolution(node.op) && node.inputs.size() >= 2) {
      wanted.push_back(node.inputs[0]);
      pinned.push_back(node.inputs[1]);  // The weights' type decides how scales are rounded.
    }
    const TensorId setter = TypeSetter(graph, node);
    if (setter == kNoTensor) continue;
    for (const auto* operands : {&node.inputs, &node.outputs}) {
      for (const TensorId id : *operands) {
        if (id == kNoTensor || !IsQuantized(graph.tensors[id].format.type)) continue;
        const Tensor& tensor = graph.tensors[id];
        if (tensor.data == nullptr) sets.Join(id, setter);
        if (tensor.format.type == type) pinned.push_back(setter);
      }
    }
  }

  std::vector<bool> recoded_sets(count), recoded(count);
  for (const auto& [ids, verdict] : {std::pair(&wanted, true), std::pair(&pinned, false)}) {
    for (const TensorId id : *ids) {
      if (id != kNoTensor) recoded_sets[sets.Find(id)] = verdict;
    }
  }
  for (TensorId id = 0; id < count; ++id) {
    const Tensor& tensor = graph.tensors[id];
    recoded[id] = recoded_sets[sets.Find(id)] && tensor.data == nullptr &&
                  IsQuantized(tensor.format.type) && tensor.format.type != type;
  }
  return recoded;
}

TensorId AddRecodedConstant(Graph& graph, TensorId original, DataType type) {
  Tensor twin = graph.tensors[original];
  const auto* codes = static_cast<const uint8_t*>(twin.data);
  auto flipped = std::make_shared<std::vector<uint8_t>>(codes, codes + twin.bytes());
  for (uint8_t& code : *flipped) code ^= 0x80;
  twin.data = flipped->data();
  twin.format = Recode(twin.format, type);
  graph.storage.push_back(std::move(flipped));
  graph.tensors.push_back(std::move(twin));
  return static_cast<TensorId>(graph.tensors.size() - 1);
}

}  // namespace

void RecodeActivations(Graph& graph, DataType type) {
  const std::vector<bool> recoded = ChooseTensors(graph, type);
  for (TensorId id = 0; id < recoded.size(); ++id) {
    if (recoded[id]) graph.tensors[id].format = Recode(graph.tensors[id].format, type);
  }
  std::unordered_map<TensorId, TensorId> twins;
  for (Node& node : graph.nodes) {
    const TensorId setter = TypeSetter(graph, node);
    if (setter == kNoTensor || !recoded[setter]) continue;
    for (TensorId& id : node.inputs) {
      if (id == kNoTensor || graph.tensors[id].data == nullptr ||
          !IsQuantized(graph.tensors[id].format.type)) {
        continue;
      }
      const auto [twin, is_new] = twins.try_emplace(id);
      if (is_new) twin->second = AddRecodedConstant(graph, id, type);
      id = twin->second;
    }
  }
}

}  // namespace kernsmith
