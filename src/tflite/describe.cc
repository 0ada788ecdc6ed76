#include "src/tflite/describe.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/base/errors.h"
#include "src/tflite/metadata_generated.h"
#include "src/tflite/operator_codes.h"
#include "src/tflite/read_tensor.h"

namespace kernsmith::tflite {
namespace {

// Tables can be shared, so a small file can list far more than it holds.
constexpr size_t kMaxListed = 100'000;
constexpr size_t kMaxChannels = 4;
constexpr int8_t kAxisLabels = 2;

class Describer {
 public:
  Result<FileDescription> Describe(std::span<const ModelFile> models) && {
    const SubGraph& main = *models[0].model->subgraphs()->Get(0);
    DescribedGraph& graph = result_.graphs.emplace_back();
    for (const int32_t id : SpanOf(main.inputs())) AddTensor(main, id, nullptr, graph.inputs);
    for (const int32_t id : SpanOf(main.outputs())) AddTensor(main, id, nullptr, graph.outputs);
    for (const ModelFile& file : models) {
      AddSignatures(*file.model);
      CountOperators(*file.model);
    }
    AddAttachments(models[0]);
    if (listed_ > kMaxListed) {
      return Unsupported("its inputs, outputs and signatures are past the limit of ", kMaxListed);
    }
    return std::move(result_);
  }

 private:
  bool HasRoom() { return ++listed_ <= kMaxListed; }

  void AddTensor(const SubGraph& graph, int32_t id, const flatbuffers::String* name,
                 std::vector<DescribedTensor>& tensors) {
    if (!HasRoom()) return;
    DescribedTensor& tensor = tensors.emplace_back(DescribedTensor{.unknown_type = "?", .id = id});
    if (static_cast<size_t>(id) >= SizeOf(graph.tensors())) return;
    const Tensor& source = *graph.tensors()->Get(id);
    tensor.info.name = TextOf(name == nullptr ? source.name() : name);
    const Result<TensorSpec> spec = ReadSpec(source);
    tensor.unknown_type = spec.ok() ? "" : Concat(EnumNameTensorType(source.type()), "?");
    if (!spec.ok()) return;
    tensor.info.format = spec->format;
    tensor.info.shape = spec->shape;
    tensor.info.open_axes = spec->open_axes;
  }

  void AddSignatures(const Model& model) {
    for (uint32_t i = 0; i < SizeOf(model.signatures()) && HasRoom(); ++i) {
      const SignatureDef& source = *model.signatures()->Get(i);
      DescribedGraph& graph = result_.graphs.emplace_back();
      graph.signature = TextOf(source.key());
      if (source.subgraph() >= SizeOf(model.subgraphs())) continue;
      for (const auto& [ports, tensors] : {std::pair(source.inputs(), &graph.inputs),
                                           std::pair(source.outputs(), &graph.outputs)}) {
        for (uint32_t port = 0; port < SizeOf(ports); ++port) {
          AddTensor(*model.subgraphs()->Get(source.subgraph()),
                    static_cast<int32_t>(ports->Get(port)->tensor()), ports->Get(port)->name(),
                    *tensors);
        }
      }
    }
  }

  void CountOperators(const Model& model) {
    std::vector<size_t> counts(SizeOf(model.operator_codes()));
    for (const SubGraph* graph : *model.subgraphs()) {
      for (uint32_t i = 0; i < SizeOf(graph->operators()); ++i) {
        const uint32_t code = graph->operators()->Get(i)->opcode_index();
        if (code < counts.size()) ++counts[code];
      }
    }
    for (uint32_t code = 0; code < counts.size(); ++code) {
      if (counts[code] == 0 || !HasRoom()) continue;
      result_.operator_counts[Identify(*model.operator_codes()->Get(code)).file_name] +=
          counts[code];
    }
  }

  void AddAttachments(const ModelFile& file) {
    bool is_read = false;
    for (uint32_t i = 0; i < SizeOf(file.model->metadata()) && HasRoom(); ++i) {
      const Metadata& entry = *file.model->metadata()->Get(i);
      if (result_.attachments.emplace_back(TextOf(entry.name())) != "TFLITE_METADATA") continue;
      if (std::exchange(is_read, true)) continue;
      const Result<std::span<const std::byte>> bytes = file.BufferAt(entry.buffer());
      result_.has_damaged_metadata = !bytes.ok() || !ReadMetadata(*bytes);
    }
  }

  bool ReadMetadata(std::span<const std::byte> bytes) {
    // A buffer need not be aligned.
    const std::vector<std::byte> aligned(bytes.begin(), bytes.end());
    flatbuffers::Verifier verifier = VerifierOf(aligned);
    if (aligned.size() < 8 || !metadata::VerifyModelMetadataBuffer(verifier)) return false;
    const metadata::ModelMetadata& source = *metadata::GetModelMetadata(aligned.data());
    for (const auto& [key, text] : {std::pair("name", source.name()),
                                    {"description", source.description()},
                                    {"version", source.version()},
                                    {"author", source.author()},
                                    {"license", source.license()}}) {
      if (!TextOf(text).empty()) result_.metadata.texts[key] = TextOf(text);
    }
    if (SizeOf(source.subgraphs()) == 0) return true;
    const metadata::SubGraphMetadata& graph = *source.subgraphs()->Get(0);
    const DescribedGraph& main = result_.graphs[0];
    for (uint32_t i = 0; i < std::min(SizeOf(graph.inputs()), main.inputs.size()); ++i) {
      ReadNormalization(*graph.inputs()->Get(i), main.inputs[i].id);
    }
    for (uint32_t i = 0; i < std::min(SizeOf(graph.outputs()), main.outputs.size()); ++i) {
      ReadLabelFile(*graph.outputs()->Get(i), main.outputs[i].id);
    }
    return true;
  }

  void ReadNormalization(const metadata::TensorMetadata& input, int32_t id) {
    // One more than a photo can have, so that too many still show.
    const auto values = [](const flatbuffers::Vector<float>* list) {
      const std::span kept = SpanOf(list).first(std::min(SizeOf(list), kMaxChannels));
      return std::vector(kept.begin(), kept.end());
    };
    for (uint32_t i = 0; i < SizeOf(input.process_units()); ++i) {
      const auto* options = input.process_units()->Get(i)->options_as_NormalizationOptions();
      if (options == nullptr) continue;
      result_.metadata.normalizations[id] = {values(options->mean()), values(options->std())};
    }
  }

  // A model with labels in several languages lists its default first.
  void ReadLabelFile(const metadata::TensorMetadata& output, int32_t id) {
    for (uint32_t i = 0; i < SizeOf(output.associated_files()); ++i) {
      const metadata::AssociatedFile& file = *output.associated_files()->Get(i);
      if (file.type() == kAxisLabels)
        result_.metadata.label_files.try_emplace(id, TextOf(file.name()));
    }
  }

  FileDescription result_;
  size_t listed_ = 0;
};

}  // namespace
}  // namespace kernsmith::tflite

namespace kernsmith {

Result<FileDescription> DescribeTflite(std::span<const std::byte> file) {
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<tflite::ModelFile> models, tflite::OpenModels(file));
  return tflite::Describer().Describe(models);
}

}  // namespace kernsmith
