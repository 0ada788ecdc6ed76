// Checking a node, and lowering it onto others.

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "src/base/quantization.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

// No operator is lowered through more stages than this; one that is would never stop.
constexpr size_t kMaxLoweringDepth = 8;

bool IsSubByte(DataType type) { return type == DataType::kInt4 || type == DataType::kInt2; }

bool StandsForFloats(const TensorFormat& format) {
  return IsQuantized(format.type) || IsInt16Codes(format) || IsSubByte(format.type) ||
         format.type == DataType::kFloat16 || format.type == DataType::kBfloat16;
}

bool IsComputedFromConstants(const Graph& graph, const Node& node) {
  return !HasEffects(graph.tensors, node) && std::ranges::all_of(node.inputs, [&](TensorId id) {
    return id == kNoTensor || graph.tensors[id].is_constant;
  });
}

}  // namespace

CheckContext::CheckContext(Graph& graph, Node& node)
    : NodeView(graph.tensors, node),
      graph_(graph),
      uses_(node.uses),
      allowed_(node.inputs.size()),
      attributes_read_(node.attributes.size()) {
  uses_.assign(node.inputs.size(), InputUse::kRun);
}

Status CheckContext::ExpectOperands(size_t required, size_t optional, size_t outputs) const {
  if (input_count() < required || input_count() > required + optional) {
    return InvalidArgument("it has ", input_count(), " inputs, but takes ", required,
                           optional > 0 ? Concat(" to ", required + optional) : "");
  }
  for (size_t i = 0; i < required; ++i) {
    if (!has_input(i)) return InvalidArgument("input ", i, " is missing");
  }
  if (output_count() != outputs) {
    return InvalidArgument("it has ", output_count(), " outputs, but gives ", outputs);
  }
  return {};
}

Status CheckContext::ExpectManyInputs(size_t outputs) const {
  return ExpectOperands(std::max<size_t>(input_count(), 1), 0, outputs);
}

Status CheckContext::ExpectType(const Tensor& tensor, std::initializer_list<DataType> types,
                                const char* what) {
  if (std::ranges::count(types, tensor.format.type) > 0) return {};
  std::string list;
  for (const DataType& type : types) {
    list += Concat(list.empty() ? "" : &type + 1 == types.end() ? " or " : ", ", type);
  }
  return Unsupported(what, " is ", tensor.declared_type, ", not ", list);
}

Status CheckContext::ExpectOutputsLike(size_t i) const {
  for (size_t o = 0; o < output_count(); ++o) {
    if (input(i).format.type == output(o).format.type) continue;
    return InvalidArgument("it cannot turn ", input(i).declared_type, " into ",
                           output(o).declared_type);
  }
  return {};
}

template <class Stored>
const Stored* CheckContext::Take(std::string_view name) {
  const auto found = std::ranges::find(node_.attributes, name, &Attribute::name);
  if (found == node_.attributes.end()) return nullptr;
  attributes_read_[found - node_.attributes.begin()] = true;
  const Stored* value = std::get_if<Stored>(&found->value);
  if (value == nullptr) attribute_failure_ = InvalidArgument("its ", name, " has the wrong type");
  return value;
}

#define KERNSMITH_READ_AS_STORED(Type)                          \
  void CheckContext::Read(std::string_view name, Type& value) { \
    if (const Type* stored = Take<Type>(name)) value = *stored; \
  }
KERNSMITH_READ_AS_STORED(bool)
KERNSMITH_READ_AS_STORED(int64_t)
KERNSMITH_READ_AS_STORED(std::vector<int64_t>)
KERNSMITH_READ_AS_STORED(std::vector<double>)
KERNSMITH_READ_AS_STORED(Padding)
KERNSMITH_READ_AS_STORED(Activation)
KERNSMITH_READ_AS_STORED(GraphHandle)
#undef KERNSMITH_READ_AS_STORED

void CheckContext::Read(std::string_view name, float& value) {
  if (node_.Find<int64_t>(name) != nullptr) {
    value = static_cast<float>(*Take<int64_t>(name));
  } else if (const double* stored = Take<double>(name)) {
    value = static_cast<float>(std::fabs(*stored) > FLT_MAX ? *stored * INFINITY : *stored);
  }
}

void CheckContext::ReadSize(std::string_view name, size_t& value) {
  const int64_t* stored = Take<int64_t>(name);
  if (stored == nullptr) return;
  if (*stored >= 1 && *stored <= INT32_MAX) {
    value = static_cast<size_t>(*stored);
  } else {
    attribute_failure_ = InvalidArgument("its ", name, " is ", *stored);
  }
}

Status CheckContext::PlanWithIntegers(size_t i, const char* what) {
  const DataType type = input(i).format.type;
  if (type != DataType::kInt32 && type != DataType::kInt64) {
    return InvalidArgument("its ", what, " must be int32 or int64, not ", input(i).declared_type);
  }
  PlanWith(i);
  return {};
}

Status CheckContext::TakeForPacking(size_t i, const char* what) {
  if (!input(i).is_constant) return Unsupported("its ", what, " must be constant");
  uses_[i] = InputUse::kPack;
  return {};
}

TensorId CheckContext::AddIntegers(const std::vector<int32_t>& values) {
  return graph_.AddConstant({DataType::kInt32}, {values.size()}, std::as_bytes(std::span(values)));
}

TensorId CheckContext::AddFloat(float value) {
  return graph_.AddConstant({DataType::kFloat32}, {}, std::as_bytes(std::span(&value, 1)));
}

void CheckContext::Emit(std::string_view op, std::vector<TensorId> inputs,
                        std::vector<TensorId> outputs, Attributes attributes) {
  emitted_.push_back(
      MakeNode(node_, op, std::move(inputs), std::move(outputs), std::move(attributes)));
  if (emitted_.back().op == nullptr) attribute_failure_ = Unsupported("it needs ", op);
}

Status CheckContext::LowerToFloat32() {
  std::vector<TensorId> inputs = node_.inputs, outputs = node_.outputs;
  for (TensorId& id : inputs) {
    if (id == kNoTensor || !StandsForFloats(tensors_[id].format)) continue;
    const TensorId narrow = std::exchange(id, AddResult({}));
    tensors_[id].shape = tensors_[narrow].shape;
    Emit("DEQUANTIZE", {narrow}, {id});
  }
  for (TensorId& id : outputs) {
    if (StandsForFloats(tensors_[id].format)) id = AddResult({});
  }
  if (inputs == node_.inputs && outputs == node_.outputs) {
    return Unsupported("it cannot take ", input().declared_type);
  }
  attributes_read_.assign(attributes_read_.size(), true);
  Emit(node_.op->name, inputs, outputs, node_.attributes);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == node_.outputs[i]) continue;
    const DataType type = output(i).format.type;
    const bool is_float = type == DataType::kFloat16 || type == DataType::kBfloat16;
    Emit(is_float ? "CAST" : "QUANTIZE", {outputs[i]}, {node_.outputs[i]});
  }
  return {};
}

Status CheckContext::Inline(const GraphHandle& body) {
  if (tensors_.size() + body->tensors.size() > kMaxTensors) {
    return Unsupported("with its graph, the tensors are past the limit of ", kMaxTensors);
  }
  graph_.storage.push_back(body);
  std::vector<TensorId> ids(body->tensors.size(), kNoTensor);
  for (size_t i = 0; i < input_count(); ++i) ids[body->inputs[i]] = node_.inputs[i];
  for (size_t i = 0; i < output_count(); ++i) {
    const Tensor& result = body->tensors[body->outputs[i]];
    TensorId& id = ids[body->outputs[i]];
    if (id == kNoTensor && result.data == nullptr && !result.is_variable) id = node_.outputs[i];
  }
  for (TensorId id = 0; id < ids.size(); ++id) {
    if (ids[id] != kNoTensor) continue;
    ids[id] = static_cast<TensorId>(tensors_.size());
    tensors_.push_back(body->tensors[id]);
    if (!tensors_.back().is_variable) continue;
    graph_.tensor_names.resize(tensors_.size());
    graph_.tensor_names.back() = body->NameOf(id);
  }
  for (Node node : body->nodes) {
    for (TensorId& id : node.inputs) id = id == kNoTensor ? id : ids[id];
    for (TensorId& id : node.outputs) id = ids[id];
    node.index = node_.index;
    emitted_.push_back(std::move(node));
  }
  for (size_t i = 0; i < output_count(); ++i) {
    const TensorId result = ids[body->outputs[i]];
    if (result != node_.outputs[i]) Emit("IDENTITY", {result}, {node_.outputs[i]});
  }
  return {};
}

Status CheckContext::Finish() const {
  KERNSMITH_RETURN_IF_ERROR(attribute_failure_);
  for (size_t i = 0; i < attributes_read_.size(); ++i) {
    if (attributes_read_[i]) continue;
    return Unsupported("its attribute ", Quote(node_.attributes[i].name),
                       " is not supported, or is given twice");
  }
  for (size_t i = 0; i < input_count() && emitted_.empty(); ++i) {
    if (!has_input(i) || allowed_[i] || uses_[i] == InputUse::kPack ||
        uses_[i] == InputUse::kShape) {
      continue;
    }
    if (!input(i).channels.scales.empty()) {
      return Unsupported("its input ", i, " has a scale for each channel");
    }
    if (IsSubByte(input(i).format.type)) {
      return Unsupported("its input ", i, " is ", input(i).format.type);
    }
  }
  return {};
}

Status AppendNode(Graph& graph, Node node, size_t depth) {
  if (graph.nodes.size() >= kMaxNodes) {
    return Unsupported("the operators are past the limit of ", kMaxNodes);
  }
  if (depth > kMaxLoweringDepth) return Unsupported("it cannot be lowered onto other operators");
  node.implementation = node.op->make();
  CheckContext context(graph, node);
  Status checked = node.implementation->Check(context);
  // A bad attribute is the likelier cause of whatever else is wrong.
  KERNSMITH_RETURN_IF_ERROR(context.attribute_failure_);
  if (!checked.ok()) return checked;
  KERNSMITH_RETURN_IF_ERROR(context.Finish());
  for (Node& part : context.emitted_) {
    KERNSMITH_RETURN_IF_ERROR(AppendNode(graph, std::move(part), depth + 1));
  }
  if (!context.emitted_.empty()) return {};

  const bool is_constant = IsComputedFromConstants(graph, node);
  for (const TensorId id : node.outputs) graph.tensors[id].is_constant = is_constant;
  graph.nodes.push_back(std::move(node));
  return {};
}

}  // namespace kernsmith
