#include "src/tflite/reader.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "src/base/errors.h"
#include "src/runtime/graph.h"
#include "src/tflite/read_options.h"
#include "src/tflite/read_tensor.h"

namespace kernsmith::tflite {
namespace {

constexpr size_t kMaxBlockers = 1000;

// What the subgraphs of one file share.
class FileReader {
 public:
  FileReader(const ModelFile& file, std::shared_ptr<const void> owner, std::string scope)
      : file(file), constants(file, std::move(owner)), scope(std::move(scope)) {
    for (uint32_t i = 0; i < SizeOf(file.model->operator_codes()); ++i) {
      codes.push_back(Identify(*file.model->operator_codes()->Get(i)));
    }
  }

  Result<GraphHandle> Subgraph(int64_t index);
  Result<Signature> ReadSignature(const SignatureDef& source);

  // The blockers met since the last call, after one that counts the unsupported operators.
  std::vector<Status> TakeBlockers();
  void Block(Status failure) {
    if (blockers_.size() < kMaxBlockers) blockers_.push_back(std::move(failure));
  }

  const ModelFile& file;
  std::vector<KnownOperator> codes;
  ConstantReader constants;
  std::string scope;  // Starts the names of its variables.
  std::map<std::string, TensorSpec> resources;
  std::map<std::string, size_t> unsupported;
  GraphHandle initializer;
  size_t operands = 0;

 private:
  std::map<int64_t, Result<GraphHandle>> subgraphs_;
  std::vector<Status> blockers_;
  size_t depth_ = 0, tensors_ = 0, operators_ = 0;
};

// It goes on after a node that it cannot add, so as to find every blocker. Tensors keep the file's
// numbers.
class SubgraphReader {
 public:
  SubgraphReader(FileReader& reader, uint32_t index)
      : reader_(reader),
        source_(*reader.file.model->subgraphs()->Get(index)),
        index_(index),
        name_(index == 0 ? "" : Concat("subgraph ", index)),
        builder_(name_),
        failures_(SizeOf(source_.tensors())) {}

  Result<GraphHandle> Read() && {
    KERNSMITH_RETURN_IF_ERROR(AddTensors());
    for (const int32_t id : SpanOf(source_.inputs())) Note(UseTensor(id, builder_.MarkInput(id)));
    for (uint32_t i = 0; i < SizeOf(source_.operators()); ++i) {
      const Operator& source = *source_.operators()->Get(i);
      if (Note(AddOperator(source, i))) continue;
      // The nodes after it can then still be checked.
      for (const int32_t id : SpanOf(source.outputs())) std::ignore = builder_.MarkInput(id);
    }
    for (const int32_t id : SpanOf(source_.outputs())) Note(UseTensor(id));
    Result<GraphHandle> graph = builder_.Finish(Ids(source_.outputs()));
    if (first_failure_.ok()) Note(graph.status());
    return first_failure_.ok() ? graph : first_failure_;
  }

 private:
  static std::vector<TensorId> Ids(const flatbuffers::Vector<int32_t>* ids) {
    return {SpanOf(ids).begin(), SpanOf(ids).end()};
  }

  // Returns whether all is well.
  bool Note(const Status& status) {
    if (status.ok()) return true;
    const Status failure = name_.empty() ? status : WithContext(status, name_);
    if (first_failure_.ok()) first_failure_ = failure;
    if (!std::exchange(is_counted_, false)) reader_.Block(failure);
    return false;
  }

  const Tensor* TensorAt(TensorId id) const {
    return id < failures_.size() ? source_.tensors()->Get(id) : nullptr;
  }

  // A tensor that cannot be read matters only if it is used.
  Status UseTensor(TensorId id, const Status& otherwise = {}) const {
    return id < failures_.size() && !failures_[id].ok() ? failures_[id] : otherwise;
  }

  Status AddTensors() {
    std::vector<bool> is_used(failures_.size()), is_written(failures_.size());
    const auto mark = [&](const flatbuffers::Vector<int32_t>* ids, bool writes) {
      reader_.operands += SizeOf(ids);
      for (const int32_t id : SpanOf(reader_.operands <= kMaxOperands ? ids : nullptr)) {
        if (TensorAt(id) == nullptr) continue;
        is_used[id] = true;
        if (writes) is_written[id] = true;
      }
    };
    mark(source_.inputs(), true);
    mark(source_.outputs(), false);
    for (uint32_t i = 0; i < SizeOf(source_.operators()); ++i) {
      mark(source_.operators()->Get(i)->inputs(), false);
      mark(source_.operators()->Get(i)->outputs(), true);
    }
    if (reader_.operands > kMaxOperands) {
      Note(Unsupported("the operands are past the limit of ", kMaxOperands));
      return first_failure_;
    }
    for (TensorId id = 0; id < failures_.size(); ++id) {
      if (is_used[id]) failures_[id] = AddTensor(id, is_written[id]).status();
      if (!is_used[id] || !failures_[id].ok())
        KERNSMITH_RETURN_IF_ERROR(builder_.AddTensor({}).status());
    }
    return {};
  }

  Result<TensorId> AddTensor(TensorId id, bool is_written, std::optional<DataType> as_type = {}) {
    const Tensor& source = *TensorAt(id);
    const auto named = [&](const Status& failure) {
      return WithContext(failure, DescribeTensor(id, TextOf(source.name())));
    };
    Result<TensorSpec> spec = ReadSpec(source);
    if (!spec.ok()) return named(spec.status());
    spec->format.type = as_type.value_or(spec->format.type);
    if (source.is_variable() && !is_written) {
      spec->name = Concat(reader_.scope, "subgraph ", index_, " tensor ", id);
      return builder_.AddVariable(*spec);
    }
    const Result<std::optional<ConstantData>> data = reader_.constants.Read(source_, source, *spec);
    if (!data.ok()) return named(data.status());
    if (data->has_value()) return builder_.AddConstant(*spec, **data);
    const bool is_empty = std::ranges::count(spec->shape, 0u) > 0;
    return is_empty && !is_written ? builder_.AddConstant(*spec, {}) : builder_.AddTensor(*spec);
  }

  Status AddOperator(const Operator& source, uint32_t index) {
    if (source.opcode_index() >= reader_.codes.size()) {
      return InvalidArgument("operator ", index, ": opcode index ", source.opcode_index(),
                             " is out of range");
    }
    const KnownOperator& op = reader_.codes[source.opcode_index()];
    if (!op.is_supported) {
      ++reader_.unsupported[op.file_name];
      is_counted_ = true;
      return Unsupported("unsupported operator ", op.file_name);
    }
    NodeSpec node = {std::string(op.name), Ids(source.inputs()), Ids(source.outputs()), {}, index};
    if (const Status status = Translate(source, op, node); !status.ok()) {
      return WithContext(status, "operator ", index, " (", op.file_name, ")");
    }
    return op.name.empty() ? Status() : builder_.AddNode(node);
  }

  Status Translate(const Operator& source, const KnownOperator& op, NodeSpec& node) {
    if (op.code == BuiltinOperator_VAR_HANDLE) return NameResource(source, node);
    const bool uses_resource =
        op.code == BuiltinOperator_READ_VARIABLE || op.code == BuiltinOperator_ASSIGN_VARIABLE;
    for (const auto* ids : {&node.inputs, &node.outputs}) {
      for (const TensorId& id : *ids) {
        if (id != kNoTensor && TensorAt(id) == nullptr) {
          return InvalidArgument("tensor index ", static_cast<int32_t>(id), " is out of range");
        }
        if (!uses_resource || &id != node.inputs.data()) KERNSMITH_RETURN_IF_ERROR(UseTensor(id));
      }
    }
    KERNSMITH_ASSIGN_OR_RETURN(node.attributes,
                               ReadOptions(reader_.file, source, op, [&](int64_t index) {
                                 Result<GraphHandle> graph = reader_.Subgraph(index);
                                 is_counted_ = !graph.ok();  // It has given its own blockers.
                                 return graph;
                               }));
    if (op.code == BuiltinOperator_CALL_ONCE)
      return SetInitializer(std::get<GraphHandle>(node.attributes[0].value));
    if (uses_resource) return ResolveResource(node);
    KERNSMITH_RETURN_IF_ERROR(RetypeHybridWeights(op.code, node));
    return ReadIntermediates(source, node);
  }

  Status SetInitializer(const GraphHandle& graph) {
    if (reader_.initializer != nullptr && reader_.initializer != graph) {
      return Unsupported("the model has two subgraphs that initialize it");
    }
    reader_.initializer = graph;
    return {};
  }

  Status NameResource(const Operator& source, const NodeSpec& node) {
    const VarHandleOptions* options = source.options_as_VarHandleOptions();
    if (options == nullptr || node.outputs.size() != 1)
      return InvalidArgument("it names no variable");
    handles_[node.outputs[0]] = {
        Concat(reader_.scope, TextOf(options->container()), "/", TextOf(options->name()))};
    return {};
  }

  // A resource has the format and the shape of the first value that is read from it or given to it.
  Status ResolveResource(NodeSpec& node) {
    const auto handle = node.inputs.empty() ? handles_.end() : handles_.find(node.inputs[0]);
    const Tensor* value = TensorAt(node.outputs.empty() && !node.inputs.empty() ? node.inputs.back()
                                   : node.outputs.empty()                       ? kNoTensor
                                                                                : node.outputs[0]);
    if (handle == handles_.end() || value == nullptr) {
      return Unsupported("its variable does not come straight from a VAR_HANDLE");
    }
    auto& [name, variable] = handle->second;
    if (variable == kNoTensor) {
      KERNSMITH_ASSIGN_OR_RETURN(TensorSpec spec, ReadSpec(*value));
      spec.name = name;
      KERNSMITH_ASSIGN_OR_RETURN(
          variable, builder_.AddVariable(reader_.resources.try_emplace(name, spec).first->second));
    }
    node.inputs[0] = variable;
    return {};
  }

  // TensorFlow 1 wrote the int8 weights of layers with float results as UINT8 with zero point 0.
  Status RetypeHybridWeights(BuiltinOperator code, NodeSpec& node) {
    constexpr BuiltinOperator kWithWeights[] = {BuiltinOperator_CONV_2D,
                                                BuiltinOperator_DEPTHWISE_CONV_2D,
                                                BuiltinOperator_FULLY_CONNECTED,
                                                BuiltinOperator_EMBEDDING_LOOKUP,
                                                BuiltinOperator_LSTM,
                                                BuiltinOperator_UNIDIRECTIONAL_SEQUENCE_LSTM,
                                                BuiltinOperator_BIDIRECTIONAL_SEQUENCE_LSTM,
                                                BuiltinOperator_RNN,
                                                BuiltinOperator_UNIDIRECTIONAL_SEQUENCE_RNN,
                                                BuiltinOperator_BIDIRECTIONAL_SEQUENCE_RNN,
                                                BuiltinOperator_SVDF};
    const Tensor* output = node.outputs.empty() ? nullptr : TensorAt(node.outputs[0]);
    if (std::ranges::count(kWithWeights, code) == 0 || output == nullptr ||
        output->type() != TensorType_FLOAT32) {
      return {};
    }
    for (size_t i = 1; i < node.inputs.size(); ++i) {
      const Tensor* weights = TensorAt(node.inputs[i]);
      if (weights == nullptr || weights->type() != TensorType_UINT8 ||
          ReadSpec(*weights)->format.zero_point != 0 ||
          reader_.file.BufferAt(weights->buffer())->empty()) {
        continue;
      }
      KERNSMITH_ASSIGN_OR_RETURN(node.inputs[i], AddTensor(node.inputs[i], false, DataType::kInt8));
    }
    return {};
  }

  // A quantized LSTM keeps the formats of its inner results in tensors that hold nothing.
  Status ReadIntermediates(const Operator& source, NodeSpec& node) const {
    constexpr size_t kMaxIntermediates = 16;
    if (SizeOf(source.intermediates()) > kMaxIntermediates)
      return InvalidArgument("it has too many intermediates");
    std::vector<double> scales;
    std::vector<int64_t> zero_points;
    for (const int32_t id : SpanOf(source.intermediates())) {
      if (TensorAt(id) == nullptr) return InvalidArgument("tensor index ", id, " is out of range");
      KERNSMITH_ASSIGN_OR_RETURN(const TensorSpec spec, ReadSpec(*TensorAt(id)));
      scales.push_back(spec.format.scale);
      zero_points.push_back(spec.format.zero_point);
    }
    if (std::ranges::all_of(scales, [](double scale) { return scale == 0; })) return {};
    node.attributes.push_back({"intermediate_scales", std::move(scales)});
    node.attributes.push_back({"intermediate_zero_points", std::move(zero_points)});
    return {};
  }

  struct Handle {
    std::string name;
    TensorId variable = kNoTensor;
  };

  FileReader& reader_;
  const SubGraph& source_;
  uint32_t index_;
  std::string name_;
  GraphBuilder builder_;
  std::vector<Status> failures_;  // By tensor.
  std::map<TensorId, Handle> handles_;
  Status first_failure_;
  bool is_counted_ = false;  // The failure in hand is among the blockers in another form.
};

Result<GraphHandle> FileReader::Subgraph(int64_t index) {
  const auto blocked = [&](const Status& failure) {
    Block(failure);
    return failure;
  };
  if (const auto known = subgraphs_.find(index); known != subgraphs_.end()) return known->second;
  if (index < 0 || static_cast<size_t>(index) >= SizeOf(file.model->subgraphs())) {
    return blocked(InvalidArgument("subgraph index ", index, " is out of range"));
  }
  if (depth_ > kMaxNesting) {
    return blocked(Unsupported("subgraph ", index,
                               " calls itself, or graphs nest past the limit of ", kMaxNesting));
  }
  const SubGraph& source = *file.model->subgraphs()->Get(static_cast<uint32_t>(index));
  operators_ += SizeOf(source.operators());
  tensors_ += SizeOf(source.tensors()) + 1;
  if (operators_ > kMaxNodes) {
    return blocked(Unsupported(operators_, " operators are past the limit of ", kMaxNodes));
  }
  if (tensors_ > kMaxTensors) {
    return blocked(Unsupported(tensors_, " tensors are past the limit of ", kMaxTensors));
  }
  ++depth_;
  Result<GraphHandle> graph = SubgraphReader(*this, static_cast<uint32_t>(index)).Read();
  --depth_;
  return subgraphs_.try_emplace(index, std::move(graph)).first->second;
}

Result<Signature> FileReader::ReadSignature(const SignatureDef& source) {
  Signature signature = {std::string(TextOf(source.key()))};
  KERNSMITH_ASSIGN_OR_RETURN(signature.graph, Subgraph(source.subgraph()));
  const auto read = [&](const auto* names, const std::vector<TensorId>& ids,
                        std::vector<Signature::Port>& ports) -> Status {
    operands += SizeOf(names) + ids.size();
    if (operands > kMaxOperands) {
      return Unsupported("the operands are past the limit of ", kMaxOperands);
    }
    std::map<TensorId, size_t> positions;
    for (size_t i = 0; i < ids.size(); ++i) positions.try_emplace(ids[i], i);
    for (uint32_t i = 0; i < SizeOf(names); ++i) {
      const auto found = positions.find(names->Get(i)->tensor());
      ports.push_back({std::string(TextOf(names->Get(i)->name())),
                       found == positions.end() ? SIZE_MAX : found->second});
    }
    return {};
  };
  KERNSMITH_RETURN_IF_ERROR(read(source.inputs(), signature.graph->inputs, signature.inputs));
  KERNSMITH_RETURN_IF_ERROR(read(source.outputs(), signature.graph->outputs, signature.outputs));
  return signature;
}

std::vector<Status> FileReader::TakeBlockers() {
  std::string list;
  for (const auto& [name, count] : std::exchange(unsupported, {})) {
    list += Concat(list.empty() ? "" : ", ", name, " (", count, ")");
  }
  if (!list.empty())
    blockers_.insert(blockers_.begin(), Unsupported("unsupported operators: ", list));
  return std::exchange(blockers_, {});
}

void AddSignatures(FileReader& reader, TfliteNetwork& result) {
  const auto* signatures = reader.file.model->signatures();
  for (uint32_t i = 0; i < std::min(SizeOf(signatures), kMaxBlockers); ++i) {
    Result<Signature> signature = reader.ReadSignature(*signatures->Get(i));
    const std::vector<Status> blockers = reader.TakeBlockers();
    if (signature.ok()) {
      result.network.signatures.push_back(*std::move(signature));
    } else {
      result.warnings.push_back(Concat(
          "signature ", Quote(TextOf(signatures->Get(i)->key())),
          " is left out: ", (blockers.empty() ? signature.status() : blockers[0]).message()));
    }
  }
}

}  // namespace
}  // namespace kernsmith::tflite

namespace kernsmith {

// Of the models in one file, the first gives the main graph, and all give their signatures.
Result<TfliteNetwork> ReadTflite(std::span<const std::byte> file,
                                 const std::shared_ptr<const void>& owner) {
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<tflite::ModelFile> models, tflite::OpenModels(file));
  TfliteNetwork result;
  for (size_t i = 0; i < models.size(); ++i) {
    tflite::FileReader reader(models[i], owner, i == 0 ? "" : Concat("model ", i, " "));
    if (i == 0) {
      const Result<GraphHandle> main = reader.Subgraph(0);
      result.blockers = reader.TakeBlockers();
      if (main.ok()) result.network.main = *main;
      if (!main.ok() && result.blockers.empty()) result.blockers.push_back(main.status());
    }
    tflite::AddSignatures(reader, result);
    if (reader.initializer == nullptr) continue;
    if (result.network.initializer != nullptr)
      return Unsupported("two of its models have initializers");
    result.network.initializer = reader.initializer;
  }
  return result;
}

}  // namespace kernsmith
