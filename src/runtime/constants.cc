#include "src/runtime/constants.h"

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

#include "src/base/sizes.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

// Bytes that are equal for two nodes only if they would pack, or compute, the same.
class NodeKey {
 public:
  NodeKey(const Graph& graph, const Node& node) {
    Add(node.op);
    Add(node.forced_kernel);
    for (const Attribute& attribute : node.attributes) {
      AddAll(attribute.name);
      std::visit([&](const auto& value) { AddValue(value); }, attribute.value);
    }
    for (const TensorId id : node.inputs) {
      Add(id == kNoTensor);
      if (id != kNoTensor) AddInput(graph.tensors[id]);
    }
    for (const TensorId id : node.outputs) AddFormat(graph.tensors[id]);
  }

  std::string Take() && { return std::move(bytes_); }

 private:
  template <class T>
  void Add(T value) {
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof(T));  // NOLINT(bugprone-*)
  }
  template <class Range>
  void AddAll(const Range& values) {
    Add(values.size());
    for (const auto value : values) Add(value);
  }
  template <class T>
  void AddValue(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      Add(value);
    } else if constexpr (std::is_same_v<T, GraphHandle>) {
      Add(value.get());
    } else {
      AddAll(value);
    }
  }
  void AddFormat(const Tensor& tensor) {
    Add(tensor.format);
    Add(tensor.declared_type);
  }
  void AddInput(const Tensor& tensor) {
    AddFormat(tensor);
    Add(tensor.is_constant);
    // A convolution learns its groups from its input's channels.
    if (!tensor.is_constant) return Add(tensor.shape.empty() ? 0 : tensor.shape.back());
    Add(tensor.identity);
    AddAll(tensor.shape);
    Add(tensor.channels.axis);
    Add(tensor.channels.block_size);
    AddAll(tensor.channels.zero_points);
    // Each graph of a file has its own copy of channel scales, but they share those of blocks.
    if (tensor.channels.block_size > 0) return Add(tensor.channels.scales.data());
    AddAll(tensor.channels.scales);
  }

  std::string bytes_;
};

// What the best kernel depends on, as tuning files spell it.
std::string TuningKey(const Graph& graph, const Node& node) {
  std::string text = node.op->name;
  for (const TensorId id : std::span(node.inputs).first(std::min<size_t>(node.inputs.size(), 2))) {
    if (id == kNoTensor) continue;
    text += Concat(" ", graph.tensors[id].declared_type, graph.tensors[id].shape);
  }
  for (const std::string kind : {"stride", "dilation"}) {
    const auto height = node.Get<int64_t>(kind + "_height", 1);
    const auto width = node.Get<int64_t>(kind + "_width", 1);
    if (height > 1 || width > 1) text += Concat(" ", kind, " ", height, "x", width);
  }
  return text;
}

bool ComputesConstants(const Graph& graph, const Node& node) {
  return !node.outputs.empty() && graph.tensors[node.outputs[0]].is_constant;
}

}  // namespace

ConstantPacker::ConstantPacker(Program& program, const ReleaseConstant& release)
    : program_(program),
      release_(release),
      evaluator_(program.options.choice, program.options.limits.weight_bytes / 2) {}

Result<std::vector<Buffer>> ConstantPacker::Fold(Graph& graph, const Node& node) {
  const KernelContext context(graph.tensors, node, program_.options.choice);
  KERNSMITH_RETURN_IF_ERROR(node.implementation->Pack(context));
  KERNSMITH_ASSIGN_OR_RETURN(auto buffers, evaluator_.Evaluate(graph.tensors, node));
  const std::string key = NodeKey(graph, node).Take();
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    // No address has its top bit set.
    const uint64_t fresh = uint64_t{1} << 63 | computed_identities_.size();
    graph.tensors[node.outputs[i]].identity =
        computed_identities_.try_emplace(Concat(i, key), fresh).first->second;
  }
  return buffers;
}

Status ConstantPacker::FoldShort(Graph& graph) {
  std::vector<Node> left;
  for (Node& node : graph.nodes) {
    const bool is_ready = std::ranges::all_of(node.inputs, [&](TensorId id) {
      return id == kNoTensor || graph.tensors[id].data != nullptr;
    });
    if (!ComputesConstants(graph, node) || !is_ready ||
        !InferNodeShapes(graph.tensors, node, program_.options.limits.run_bytes).ok() ||
        !IsShort(graph.tensors, node)) {
      left.push_back(std::move(node));
      continue;
    }
    Result<std::vector<Buffer>> buffers = Fold(graph, node);
    if (!buffers.ok()) return WithContext(buffers.status(), DescribeNode(node));
    graph.storage.push_back(std::make_shared<std::vector<Buffer>>(*std::move(buffers)));
  }
  graph.nodes = std::move(left);
  return {};
}

Status ConstantPacker::Pack(Graph& graph, Node& node) {
  const CompileOptions& options = program_.options;
  node.tuning_key = TuningKey(graph, node);
  if (const auto tuned = options.tuned.find(node.tuning_key); tuned != options.tuned.end()) {
    matched_tunings_.insert(node.tuning_key);
    if (options.choice.forced == nullptr) node.forced_kernel = tuned->second;
  }
  const auto pack = [&] {
    return node.implementation->Pack(KernelContext(graph.tensors, node, options.choice));
  };
  if (std::ranges::count(node.uses, InputUse::kPack) == 0) return pack();

  std::string key = NodeKey(graph, node).Take();
  if (const auto twin = packed_.find(key); twin != packed_.end()) {
    node.implementation = twin->second;
    return {};
  }
  Status status = pack();
  // A tuned kernel may not take this node's weights; the default then serves.
  if (!status.ok() && std::exchange(node.forced_kernel, nullptr) != nullptr) status = pack();
  if (status.ok()) packed_.emplace(std::move(key), node.implementation);
  return status;
}

Result<const void*> ConstantPacker::KeepBytes(uint64_t identity, const void* data, size_t bytes) {
  const void*& kept = kept_[{identity, bytes}];
  if (kept != nullptr) return kept;
  KERNSMITH_ASSIGN_OR_RETURN(Buffer copy, Buffer::Allocate(bytes));
  if (bytes > 0) std::memcpy(copy.data(), data, bytes);
  return kept = program_.constants.emplace_back(std::move(copy)).data();
}

template <class T>
Status ConstantPacker::KeepSpan(std::span<const T>& values) {
  if (values.empty()) return {};
  KERNSMITH_ASSIGN_OR_RETURN(const void* kept, KeepBytes(reinterpret_cast<uintptr_t>(values.data()),
                                                         values.data(), values.size_bytes()));
  values = {static_cast<const T*>(kept), values.size()};
  return {};
}

Status ConstantPacker::Keep(Tensor& tensor) {
  KERNSMITH_ASSIGN_OR_RETURN(tensor.data, KeepBytes(tensor.identity, tensor.data, tensor.bytes()));
  KERNSMITH_RETURN_IF_ERROR(KeepSpan(tensor.channels.scales));
  return KeepSpan(tensor.channels.zero_points);
}

Status ConstantPacker::FoldAndPack(Graph& graph) {
  sources_.insert(sources_.end(), graph.storage.begin(), graph.storage.end());
  graph.storage.clear();
  std::vector<uint32_t> uses_left = CountUses(graph);
  std::vector<bool> is_needed(graph.tensors.size());
  std::unordered_map<TensorId, Buffer> computed;
  // Float copies of f16 weights, and the file's pages, would otherwise pile up beside packed forms.
  const auto finish_with = [&](TensorId id) -> Status {
    Tensor& tensor = graph.tensors[id];
    if (tensor.data == nullptr) return {};
    const std::span source(static_cast<const std::byte*>(tensor.data), tensor.bytes());
    if (is_needed[id]) {
      KERNSMITH_RETURN_IF_ERROR(Keep(tensor));
    } else {
      tensor.data = nullptr;
      tensor.channels = {};
    }
    if (computed.erase(id) == 0 && release_) release_(source);
    return {};
  };
  const auto process = [&](Node& node) -> Status {
    if (!ComputesConstants(graph, node)) {
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        const bool is_read = node.uses[i] == InputUse::kRun || node.uses[i] == InputUse::kPlan;
        if (is_read && node.inputs[i] != kNoTensor) is_needed[node.inputs[i]] = true;
      }
      return Pack(graph, node);
    }
    KERNSMITH_RETURN_IF_ERROR(
        InferNodeShapes(graph.tensors, node, program_.options.limits.run_bytes));
    KERNSMITH_ASSIGN_OR_RETURN(std::vector<Buffer> buffers, Fold(graph, node));
    for (size_t i = 0; i < buffers.size(); ++i) computed[node.outputs[i]] = std::move(buffers[i]);
    return {};
  };

  for (const TensorId id : graph.outputs) is_needed[id] = true;
  for (Node& node : graph.nodes) {
    if (const Status status = process(node); !status.ok())
      return WithContext(status, DescribeNode(node));
    for (const TensorId id : node.inputs) {
      if (id != kNoTensor && --uses_left[id] == 0) KERNSMITH_RETURN_IF_ERROR(finish_with(id));
    }
  }
  for (const TensorId id : graph.outputs) {
    if (--uses_left[id] == 0) KERNSMITH_RETURN_IF_ERROR(finish_with(id));
  }
  for (TensorId id = 0; id < is_needed.size(); ++id) {
    if (!is_needed[id]) KERNSMITH_RETURN_IF_ERROR(finish_with(id));
  }
  std::erase_if(graph.nodes, [&](const Node& node) { return ComputesConstants(graph, node); });
  return {};
}

}  // namespace kernsmith
