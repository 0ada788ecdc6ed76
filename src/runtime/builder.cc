#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "kernsmith/graph.h"
#include "src/base/quantization.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

Status CheckSpec(const TensorSpec& spec) {
  if (spec.format.type < DataType::kFloat32 || spec.format.type > DataType::kInt2) {
    return InvalidArgument("its type is unknown");
  }
  if (spec.shape.size() > kMaxRank) {
    return Unsupported("rank ", spec.shape.size(), " is past the limit of ", kMaxRank);
  }
  return CheckInputFormat(spec.format, "its");
}

Status CheckChannels(const Tensor& tensor) {
  const auto& [axis, scales, zero_points, block_size] = tensor.channels;
  if (scales.empty()) return {};
  const Shape& shape = tensor.shape;
  if (block_size > 0 ? shape.empty() || shape.back() % block_size != 0 ||
                           scales.size() != tensor.elements() / block_size
                     : axis >= shape.size() || scales.size() != shape[axis]) {
    return InvalidArgument(
        scales.size(), " scales do not suit ",
        block_size > 0 ? Concat("blocks of ", block_size) : Concat("axis ", axis), " of ", shape);
  }
  if (!zero_points.empty() && zero_points.size() != scales.size()) {
    return InvalidArgument("it has ", zero_points.size(), " zero points for ", scales.size(),
                           " scales");
  }
  // Blocks of weights may be stored negated, with a negative scale.
  const float least = block_size > 0 ? -INFINITY : 0;
  for (const float scale : scales) {
    if (std::isfinite(scale) && scale >= least) continue;
    return InvalidArgument("its scale is ", scale, "; it must be finite and not negative");
  }
  for (const int32_t zero_point : zero_points) {
    if (zero_point < INT16_MIN || zero_point > INT16_MAX) {
      return InvalidArgument("its zero point is ", zero_point);
    }
    KERNSMITH_RETURN_IF_ERROR(CheckInputFormat({tensor.format.type, 1, zero_point}, "its"));
  }
  return {};
}

template <class T>
std::span<const T> Store(std::span<const T> values, Graph& graph) {
  const auto copy = std::make_shared<std::vector<T>>(values.begin(), values.end());
  graph.storage.push_back(copy);
  return *copy;
}

Status CheckAttribute(const Attribute& attribute) {
  const auto* padding = std::get_if<Padding>(&attribute.value);
  const auto* activation = std::get_if<Activation>(&attribute.value);
  const auto* graph = std::get_if<GraphHandle>(&attribute.value);
  if ((padding && *padding != Padding::kSame && *padding != Padding::kValid) ||
      (activation && (*activation < Activation::kNone || *activation > Activation::kReluN1To1)) ||
      (graph && *graph == nullptr)) {
    return InvalidArgument("its attribute ", Quote(attribute.name), " has no valid value");
  }
  if (graph && (*graph)->nesting >= kMaxNesting) {
    return Unsupported("graphs nest past the limit of ", kMaxNesting);
  }
  return {};
}

}  // namespace

struct GraphBuilder::State {
  Graph graph;
  std::vector<bool> written;  // By tensor. Those that lowering adds are not the caller's to use.
  std::vector<bool> is_public;
  size_t node_count = 0, operand_count = 0;

  std::string Describe(TensorId id) const { return DescribeTensor(id, graph.NameOf(id)); }
  bool Exists(TensorId id) const { return id < is_public.size() && is_public[id]; }

  // `complete` checks and finishes the new tensor.
  template <class Complete>
  Result<TensorId> Add(const TensorSpec& spec, bool has_value, Complete complete) {
    return GuardCall([&]() -> Result<TensorId> {
      const auto id = static_cast<TensorId>(graph.tensors.size());
      if (id >= kMaxTensors) return Unsupported("the tensors are past the limit of ", kMaxTensors);
      Tensor tensor = {spec.format, spec.format.type, spec.shape, spec.open_axes};
      Status status = CheckSpec(spec);
      if (status.ok()) status = complete(tensor);
      if (!status.ok()) return WithContext(status, DescribeTensor(id, spec.name));
      graph.tensor_names.resize(id + 1);
      written.resize(id + 1);
      is_public.resize(id + 1);
      graph.tensor_names[id] = spec.name;
      graph.tensors.push_back(std::move(tensor));
      written[id] = has_value;
      is_public[id] = true;
      return id;
    });
  }

  Status CheckWiring(const NodeSpec& spec, bool in_order) const {
    for (const TensorId id : spec.inputs) {
      if (id == kNoTensor) continue;
      if (!Exists(id))
        return InvalidArgument("tensor index ", static_cast<int32_t>(id), " is out of range");
      if (in_order && !written[id]) {
        return InvalidArgument("it reads ", Describe(id),
                               " before that is written: the graph is out of order or has a cycle");
      }
    }
    std::vector<TensorId> outputs = spec.outputs;
    std::ranges::sort(outputs);
    for (size_t i = 0; i < outputs.size(); ++i) {
      const TensorId id = outputs[i];
      if (!Exists(id))
        return InvalidArgument("tensor index ", static_cast<int32_t>(id), " is out of range");
      if (written[id] || (i > 0 && outputs[i - 1] == id)) {
        return InvalidArgument("it writes ", Describe(id), ", which already has a value");
      }
      const DataType type = graph.tensors[id].format.type;
      if (type == DataType::kInt4 || type == DataType::kInt2) {
        return Unsupported("its output is ", type, ", which only constants can be");
      }
    }
    if (operand_count + spec.inputs.size() + spec.outputs.size() > kMaxOperands) {
      return Unsupported("the operands are past the limit of ", kMaxOperands);
    }
    for (const Attribute& attribute : spec.attributes) {
      KERNSMITH_RETURN_IF_ERROR(CheckAttribute(attribute));
    }
    return {};
  }

  Status Append(const NodeSpec& spec, bool keep) {
    const OperatorInfo* op = FindOperator(spec.op);
    if (op == nullptr) return Unsupported("there is no operator ", Quote(spec.op));
    const Node node = {
        op, spec.inputs, spec.outputs, spec.attributes, spec.index.value_or(node_count), op->name};
    const size_t tensors = graph.tensors.size(), nodes = graph.nodes.size();
    const size_t stored = graph.storage.size();
    Status status = CheckWiring(spec, keep);
    if (status.ok()) status = GuardCall([&] { return AppendNode(graph, node); });
    if (!status.ok() || !keep) {
      graph.tensors.resize(tensors);
      graph.nodes.resize(nodes);
      graph.storage.resize(stored);
      return status.ok() ? status : WithContext(status, DescribeNode(node));
    }

    for (Node& added : std::span(graph.nodes).subspan(nodes)) {
      added.implementation = nullptr;  // Each compilation packs into operators of its own.
      operand_count += added.inputs.size() + added.outputs.size();
    }
    for (const TensorId id : spec.outputs) written[id] = true;
    for (const Attribute& attribute : spec.attributes) {
      const auto* inner = std::get_if<GraphHandle>(&attribute.value);
      if (inner != nullptr) graph.nesting = std::max(graph.nesting, (*inner)->nesting + 1);
    }
    ++node_count;
    return {};
  }
};

GraphBuilder::GraphBuilder(std::string name) : state_(std::make_unique<State>()) {
  state_->graph.name = std::move(name);
}
GraphBuilder::GraphBuilder(GraphBuilder&&) noexcept = default;
GraphBuilder& GraphBuilder::operator=(GraphBuilder&&) noexcept = default;
GraphBuilder::~GraphBuilder() = default;

Result<TensorId> GraphBuilder::AddTensor(const TensorSpec& spec) {
  return state_->Add(spec, /*has_value=*/false, [](Tensor&) { return Status(); });
}

Result<TensorId> GraphBuilder::AddConstant(const TensorSpec& spec, const ConstantData& data) {
  return state_->Add(spec, /*has_value=*/true, [&](Tensor& tensor) -> Status {
    KERNSMITH_RETURN_IF_ERROR(CheckTensorSize(tensor.shape, tensor.format.type, PTRDIFF_MAX));
    if (data.bytes.size() != tensor.bytes()) {
      return InvalidArgument("its buffer has ", data.bytes.size(), " bytes, but ",
                             tensor.format.type, " ", tensor.shape, " needs ", tensor.bytes());
    }
    tensor.channels = data.channels;
    KERNSMITH_RETURN_IF_ERROR(CheckChannels(tensor));
    Graph& graph = state_->graph;
    const auto address = reinterpret_cast<uintptr_t>(data.bytes.data());
    const bool is_aligned = address != 0 && address % ElementSize(tensor.format.type) == 0;
    const bool holds_bools = tensor.format.type == DataType::kBool;
    if (data.owner != nullptr && is_aligned && !holds_bools) {
      tensor.data = data.bytes.data();
    } else {
      const auto words = std::make_shared<std::vector<uint64_t>>(tensor.bytes() / 8 + 1);
      std::ranges::transform(
          data.bytes, reinterpret_cast<std::byte*>(words->data()),
          [&](std::byte byte) { return holds_bools ? std::byte{byte != std::byte{0}} : byte; });
      tensor.data = words->data();
      graph.storage.push_back(words);
    }
    if (data.owner == nullptr) {
      tensor.channels.scales = Store(data.channels.scales, graph);
      tensor.channels.zero_points = Store(data.channels.zero_points, graph);
    } else if (graph.storage.empty() || graph.storage.back() != data.owner) {
      graph.storage.push_back(data.owner);
    }
    if (!data.channels.scales.empty()) tensor.format.scale = std::fabs(data.channels.scales[0]);
    tensor.is_constant = true;
    tensor.identity = reinterpret_cast<uintptr_t>(tensor.data);
    return {};
  });
}

Result<TensorId> GraphBuilder::AddVariable(const TensorSpec& spec) {
  return state_->Add(spec, /*has_value=*/true, [&](Tensor& tensor) -> Status {
    if (spec.name.empty()) return InvalidArgument("a variable needs a name");
    tensor.is_variable = true;
    return CheckTensorSize(tensor.shape, tensor.format.type, PTRDIFF_MAX);
  });
}

Status GraphBuilder::MarkInput(TensorId tensor) {
  return GuardCall([&]() -> Status {
    if (!state_->Exists(tensor)) {
      return InvalidArgument("tensor index ", static_cast<int32_t>(tensor), " is out of range");
    }
    if (state_->written[tensor]) {
      return InvalidArgument("input ", state_->Describe(tensor),
                             " has a value, or is listed twice");
    }
    const DataType type = state_->graph.tensors[tensor].format.type;
    if (type == DataType::kInt4 || type == DataType::kInt2) {
      return Unsupported("input ", state_->Describe(tensor), " is ", type);
    }
    state_->graph.inputs.push_back(tensor);
    state_->written[tensor] = true;
    return {};
  });
}

Result<TensorId> GraphBuilder::AddInput(const TensorSpec& spec) {
  KERNSMITH_ASSIGN_OR_RETURN(const TensorId id, AddTensor(spec));
  KERNSMITH_RETURN_IF_ERROR(MarkInput(id));
  return id;
}

Status GraphBuilder::AddNode(const NodeSpec& node) {
  return GuardCall([&] { return state_->Append(node, /*keep=*/true); });
}

Status GraphBuilder::CheckNode(const NodeSpec& node) {
  return GuardCall([&] { return state_->Append(node, /*keep=*/false); });
}

Result<GraphHandle> GraphBuilder::Finish(const std::vector<TensorId>& outputs) {
  return GuardCall([&]() -> Result<GraphHandle> {
    for (const TensorId id : outputs) {
      if (!state_->Exists(id)) {
        return InvalidArgument("tensor index ", static_cast<int32_t>(id), " is out of range");
      }
      if (!state_->written[id]) {
        return InvalidArgument("output ", state_->Describe(id), " is never written");
      }
    }
    auto finished = std::make_shared<Graph>();
    finished->outputs = outputs;
    state_->graph.outputs.swap(finished->outputs);
    *finished = std::move(state_->graph);
    *state_ = {};
    return GraphHandle(std::move(finished));
  });
}

}  // namespace kernsmith
