// An operator with the trait `any_sign` reads and writes either 8-bit type. One that is
// `sign_blind` wants one type for all its operands, so the tensors that such operators join are
// recoded all or none. The operands of any other operator stay as they are.

#include <numeric>
#include <unordered_map>
#include <utility>
#include <vector>

#include "src/base/quantization.h"
#include "src/operators/gemm/gemm_convolution.h"
#include "src/runtime/rewrites/rewrites.h"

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

bool HoldsCodes(const Graph& graph, TensorId id) {
  return id != kNoTensor && IsQuantized(graph.tensors[id].format.type);
}

// For a sign-blind node: an 8-bit operand that is not given as a constant, if there is one.
TensorId TypeSetter(const Graph& graph, const Node& node) {
  for (const auto* operands : {&node.outputs, &node.inputs}) {
    for (const TensorId id : *operands) {
      if (node.op->traits.sign_blind && HoldsCodes(graph, id) && graph.tensors[id].data == nullptr)
        return id;
    }
  }
  return kNoTensor;
}

std::vector<bool> ChooseTensors(const Graph& graph, DataType type) {
  const size_t count = graph.tensors.size();
  DisjointSets sets(count);
  std::vector<TensorId> wanted, pinned = graph.inputs;
  pinned.insert(pinned.end(), graph.outputs.begin(), graph.outputs.end());
  for (const Node& node : graph.nodes) {
    const OperatorTraits& traits = node.op->traits;
    if (traits.product) wanted.push_back(node.inputs[0]);
    const TensorId setter = TypeSetter(graph, node);
    for (const auto* operands : {&node.inputs, &node.outputs}) {
      for (const TensorId id : *operands) {
        if (!HoldsCodes(graph, id)) continue;
        const Tensor& tensor = graph.tensors[id];
        if (setter != kNoTensor) {
          if (tensor.data == nullptr) sets.Join(id, setter);
          if (tensor.format.type == type || !tensor.channels.scales.empty())
            pinned.push_back(setter);
        }
        // The type of weights decides how scales are rounded.
        const bool is_free = setter != kNoTensor || (traits.any_sign && !tensor.is_constant);
        if (!is_free || tensor.is_variable) pinned.push_back(id);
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
  const Tensor source = graph.tensors[original];
  const auto* codes = static_cast<const std::byte*>(source.data);
  std::vector<std::byte> flipped(codes, codes + source.bytes());
  for (std::byte& code : flipped) code ^= std::byte{0x80};
  const TensorId twin = graph.AddConstant(Recode(source.format, type), source.shape, flipped);
  graph.tensors[twin].declared_type = source.declared_type;
  return twin;
}

}  // namespace

void RecodeActivations(Graph& graph, const KernelChoice& choice) {
  const DataType type = GemmInputType(choice);
  const std::vector<bool> recoded = ChooseTensors(graph, type);
  for (TensorId id = 0; id < recoded.size(); ++id) {
    if (recoded[id]) graph.tensors[id].format = Recode(graph.tensors[id].format, type);
  }
  std::unordered_map<TensorId, TensorId> twins;
  for (Node& node : graph.nodes) {
    const TensorId setter = TypeSetter(graph, node);
    if (setter == kNoTensor || !recoded[setter]) continue;
    for (TensorId& id : node.inputs) {
      if (!HoldsCodes(graph, id) || graph.tensors[id].data == nullptr) continue;
      const auto [twin, is_new] = twins.try_emplace(id);
      if (is_new) twin->second = AddRecodedConstant(graph, id, type);
      id = twin->second;
    }
  }
}

}  // namespace kernsmith
