// kernsmith inspect

#include <algorithm>
#include <memory>

#include "src/api/load.h"
#include "src/base/errors.h"
#include "src/cli/commands.h"
#include "src/cli/print.h"
#include "src/tflite/describe.h"
#include "src/tflite/reader.h"

namespace kernsmith::cli {
namespace {

struct Report {
  FileDescription file;
  std::vector<std::string> blockers, warnings;
};

// Only compiling finds what is wrong with shapes and with constants.
void TryToCompile(const Invocation& call, const LoadedNetwork& loaded, Report& report) {
  const auto instance = Instantiate(loaded, call.options, call.executor);
  if (!instance.ok()) return report.blockers.push_back(instance.status().message());
  const std::vector<std::string>& warnings = (*instance)->program()->warnings;
  report.warnings.insert(report.warnings.end(), warnings.begin(), warnings.end());
}

Result<Report> InspectFile(const Invocation& call, const std::shared_ptr<const MappedFile>& file) {
  Report report;
  KERNSMITH_ASSIGN_OR_RETURN(report.file, DescribeTflite(file->bytes()));
  if (report.file.has_damaged_metadata) report.warnings.emplace_back("its metadata is damaged");
  KERNSMITH_ASSIGN_OR_RETURN(TfliteNetwork read, ReadTflite(file->bytes(), file));
  report.warnings.insert(report.warnings.end(), read.warnings.begin(), read.warnings.end());
  for (const Status& blocker : read.blockers) report.blockers.push_back(blocker.message());
  if (read.blockers.empty()) TryToCompile(call, {std::move(read.network), file}, report);
  return report;
}

Result<Report> InspectBuiltIn(const Invocation& call) {
  KERNSMITH_ASSIGN_OR_RETURN(const LoadedNetwork loaded, LoadNetwork(call.flags.model));
  KERNSMITH_ASSIGN_OR_RETURN(const auto instance, Instantiate(loaded, call.options, call.executor));
  Report report;
  report.file.metadata.texts["description"] = "Built in, with random weights";
  DescribedGraph& graph = report.file.graphs.emplace_back();
  for (const TensorInfo& input : instance->entries()[0].inputs) graph.inputs.push_back({input});
  for (const TensorInfo& output : instance->entries()[0].outputs) graph.outputs.push_back({output});
  for (const Node& node : loaded.network.main->nodes) ++report.file.operator_counts[node.op->name];
  return report;
}

Json TensorJson(const DescribedTensor& tensor, const ModelMetadata& metadata) {
  const TensorInfo& info = tensor.info;
  Json json = {
      {"name", info.name},
      {"type", tensor.unknown_type.empty() ? TypeName(info.format.type) : tensor.unknown_type},
      {"shape", info.shape},
      {"open_axes", Json::array()},
  };
  for (size_t axis = 0; axis < info.shape.size(); ++axis) {
    if ((info.open_axes >> axis & 1) != 0) json["open_axes"].push_back(axis);
  }
  if (info.format.scale != 0) {
    json["scale"] = info.format.scale;
    json["zero_point"] = info.format.zero_point;
  }
  if (metadata.normalizations.contains(tensor.id)) {
    json["mean"] = metadata.normalizations.at(tensor.id).mean;
    json["std"] = metadata.normalizations.at(tensor.id).deviation;
  }
  if (metadata.label_files.contains(tensor.id)) json["labels"] = metadata.label_files.at(tensor.id);
  return json;
}

Json GraphJson(const DescribedGraph& graph, const ModelMetadata& metadata) {
  Json json = {{"inputs", Json::array()}, {"outputs", Json::array()}};
  for (const auto& input : graph.inputs) json["inputs"].push_back(TensorJson(input, metadata));
  for (const auto& output : graph.outputs) json["outputs"].push_back(TensorJson(output, metadata));
  return json;
}

Json ReportJson(const Report& report) {
  const FileDescription& file = report.file;
  Json json = GraphJson(file.graphs[0], file.metadata);
  json["signatures"] = Json::object();
  for (const DescribedGraph& graph : std::span(file.graphs).subspan(1)) {
    json["signatures"][graph.signature] = GraphJson(graph, {});
  }
  json["metadata"] = file.metadata.texts;
  json["attachments"] = file.attachments;
  json["operators"] = file.operator_counts;
  json["runs"] = report.blockers.empty();
  json["blockers"] = report.blockers;
  json["warnings"] = report.warnings;
  return json;
}

std::string TextOf(const Json& value) {
  if (value.is_string()) return Escape(value.get<std::string>());
  if (value.is_number_float()) return Concat(value.get<double>());
  if (!value.is_array()) return value.dump();
  std::string list;
  for (const Json& element : value) list += (list.empty() ? "" : ", ") + TextOf(element);
  return "[" + list + "]";
}

void PrintGraph(const Json& graph) {
  for (const std::string side : {"input", "output"}) {
    size_t number = 0;
    for (const Json& tensor : graph[side + "s"]) {
      std::string details;
      for (std::string key : {"open_axes", "scale", "zero_point", "mean", "std", "labels"}) {
        if (!tensor.contains(key) || tensor[key].empty()) continue;
        const std::string value = TextOf(tensor[key]);
        std::ranges::replace(key, '_', ' ');
        details += Concat(", ", key, " ", value);
      }
      PrintLine("  ", side, " ", number++, " '", TextOf(tensor["name"]),
                "': ", TextOf(tensor["type"]), " ", TextOf(tensor["shape"]), details);
    }
  }
}

void PrintReport(const Json& report) {
  PrintLine("Main graph:");
  PrintGraph(report);
  for (const auto& signature : report["signatures"].items()) {
    PrintLine("Signature ", Quote(signature.key()), ":");
    PrintGraph(signature.value());
  }
  if (!report["metadata"].empty() || !report["attachments"].empty()) PrintLine("Metadata:");
  for (const auto& text : report["metadata"].items()) {
    PrintLine("  ", text.key(), ": ", TextOf(text.value()));
  }
  if (!report["attachments"].empty()) PrintLine("  attachments: ", TextOf(report["attachments"]));
  PrintLine("Operators:");
  for (const auto& count : report["operators"].items()) {
    std::printf("%7zu  %s\n", count.value().get<size_t>(), count.key().c_str());
  }
  for (const Json& warning : report["warnings"]) PrintLine("Warning: ", TextOf(warning));
  PrintLine(report["blockers"].empty() ? "It can run." : "It cannot run:");
  for (const Json& blocker : report["blockers"]) PrintLine("  ", TextOf(blocker));
}

Result<Report> Inspect(const Invocation& call) {
  if (IsBuiltInNetwork(call.flags.model)) return InspectBuiltIn(call);
  KERNSMITH_ASSIGN_OR_RETURN(const auto file, MappedFile::Open(call.flags.model));
  Result<Report> report = InspectFile(call, file);
  return report.ok() ? std::move(report) : WithContext(report.status(), Quote(call.flags.model));
}

}  // namespace

Status InspectCommand(const Invocation& call) {
  KERNSMITH_ASSIGN_OR_RETURN(const Report report, Inspect(call));
  (call.flags.json ? PrintJson : PrintReport)(ReportJson(report));
  return {};
}

}  // namespace kernsmith::cli
