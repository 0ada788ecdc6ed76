#include "src/tflite/reader.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "src/base/errors.h"
#include "src/runtime/limits.h"
#include "src/tflite/parts.h"

namespace kernsmith {
namespace {

// Tensors may share one long name or table of scales, so a small file can ask for much work.
constexpr size_t kMaxNameBytes = 512;
constexpr size_t kMaxScales = size_t{1} << 26;

constexpr Op kOps[] = {
#define OPERATOR(name, ...) Op::k##name,
#include "src/runtime/ops/operators.inc"
#undef OPERATOR
};

std::string_view TextOf(const flatbuffers::String* text) {
  return text == nullptr ? ""
                         : std::string_view(text->c_str(), text->size()).substr(0, kMaxNameBytes);
}

std::string OperatorName(const tflite::OperatorCode& source) {
  // A converter may have filled in the old field, the new one or both.
  const auto code = std::max(static_cast<tflite::BuiltinOperator>(source.deprecated_builtin_code()),
                             source.builtin_code());
  if (code == tflite::BuiltinOperator_CUSTOM) {
    return "custom " + Quote(TextOf(source.custom_code()));
  }
  const std::string name = EnumNameBuiltinOperator(code);
  return name.empty() ? Concat("builtin ", static_cast<int>(code)) : name;
}

class Reader {
 public:
  Reader(const tflite::Model& model, std::span<const std::byte> file)
      : model_(model), subgraph_(*model.subgraphs()->Get(0)), file_(file) {}

  Result<Graph> Read() && {
    const size_t tensors = SizeOf(subgraph_.tensors()), operators = SizeOf(subgraph_.operators());
    if (operators > kMaxOperators) {
      return Unsupported(operators, " operators are past the limit of ", kMaxOperators);
    }
    if (tensors > kMaxTensors) {
      return Unsupported(tensors, " tensors are past the limit of ", kMaxTensors);
    }
    KERNSMITH_RETURN_IF_ERROR(IdentifyOperators());
    graph_.tensors.resize(tensors);
    used_.resize(tensors);
    for (Node& node : graph_.nodes) {
      if (const Status status = ReadNode(node); !status.ok()) {
        return WithContext(status, DescribeNode(node));
      }
    }
    for (const auto& [ids, target] : {std::pair(subgraph_.inputs(), &graph_.inputs),
                                      std::pair(subgraph_.outputs(), &graph_.outputs)}) {
      if (const Status status = ReadIds(ids, /*optional=*/false, *target); !status.ok()) {
        return WithContext(status, "the model's inputs and outputs");
      }
    }
    for (TensorId id = 0; id < tensors; ++id) {
      if (used_[id]) KERNSMITH_RETURN_IF_ERROR(ReadUsedTensor(id));
    }
    return std::move(graph_);
  }

 private:
  // Comes first, since a model that needs other operators often has other oddities too.
  Status IdentifyOperators() {
    std::map<std::string, std::string> unsupported;  // The indices of each.
    graph_.nodes.reserve(SizeOf(subgraph_.operators()));
    for (uint32_t index = 0; index < SizeOf(subgraph_.operators()); ++index) {
      const uint32_t code = subgraph_.operators()->Get(index)->opcode_index();
      if (code >= SizeOf(model_.operator_codes())) {
        return InvalidArgument("operator ", index, ": opcode index ", code, " is out of range");
      }
      const std::string name = OperatorName(*model_.operator_codes()->Get(code));
      const Op* op = std::ranges::find(kOps, name, OpName);
      if (op != std::end(kOps)) {
        graph_.nodes.push_back({.op = *op, .index = index});
      } else {
        std::string& indices = unsupported[name];
        indices += Concat(indices.empty() ? "" : ", ", index);
      }
    }
    if (unsupported.empty()) return {};
    std::string list;
    for (const auto& [name, indices] : unsupported) {
      list += Concat(list.empty() ? "" : "; ", name, " at index ", indices);
    }
    return Unsupported("unsupported operators: ", list);
  }

  Status ReadNode(Node& node) {
    const tflite::Operator& source = *subgraph_.operators()->Get(node.index);
    KERNSMITH_RETURN_IF_ERROR(ReadIds(source.inputs(), /*optional=*/true, node.inputs));
    KERNSMITH_RETURN_IF_ERROR(ReadIds(source.outputs(), /*optional=*/false, node.outputs));
    if (node.outputs.empty()) return InvalidArgument("it has no output");
    KERNSMITH_ASSIGN_OR_RETURN(node.options, ReadOptions(source, node.op, file_));
    return {};
  }

  Status ReadIds(const flatbuffers::Vector<int32_t>* source, bool optional,
                 std::vector<TensorId>& ids) {
    operands_ += SizeOf(source);
    if (operands_ > kMaxOperands) {
      return Unsupported("the model's operands are past the limit of ", kMaxOperands);
    }
    for (const int32_t index : SpanOf(source)) {
      const auto id = static_cast<TensorId>(index);
      if (id < used_.size()) {
        used_[id] = true;
      } else if (id != kNoTensor || !optional) {
        return InvalidArgument("tensor index ", index, " is out of range");
      }
      ids.push_back(id);
    }
    return {};
  }

  Status ReadUsedTensor(TensorId id) {
    const tflite::Tensor& source = *subgraph_.tensors()->Get(id);
    if (source.quantization() != nullptr) scales_ += SizeOf(source.quantization()->scale());
    if (scales_ > kMaxScales) return Unsupported("the scales are past the limit of ", kMaxScales);
    Result<Tensor> tensor = ReadTensor(source, model_, file_);
    if (tensor.ok()) graph_.tensors[id] = std::move(*tensor);
    graph_.tensors[id].name = TextOf(source.name());
    return tensor.ok() ? Status() : WithContext(tensor.status(), DescribeTensor(graph_, id));
  }

  const tflite::Model& model_;
  const tflite::SubGraph& subgraph_;
  std::span<const std::byte> file_;
  Graph graph_;
  std::vector<bool> used_;
  size_t operands_ = 0, scales_ = 0;
};

}  // namespace

Result<Graph> ReadTflite(std::span<const std::byte> file) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(file.data());
  if (file.size() < 8 || !tflite::ModelBufferHasIdentifier(bytes)) {
    return InvalidArgument("it is not a .tflite file: the mark TFL3 is missing");
  }
  flatbuffers::Verifier verifier(bytes, file.size(), /*_max_depth=*/8,
                                 /*_max_tables=*/8 * kMaxTensors);
  if (!tflite::VerifyModelBuffer(verifier)) return InvalidArgument("it is truncated or corrupt");
  const tflite::Model& model = *tflite::GetModel(bytes);
  if (model.version() != 3)
    return Unsupported("its schema version is ", model.version(), ", not 3");
  if (SizeOf(model.subgraphs()) == 0) return InvalidArgument("it holds no graph");
  return Reader(model, file).Read();
}

}  // namespace kernsmith
