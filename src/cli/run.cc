// kernsmith run

#include <algorithm>
#include <cstdio>
#include <set>
#include <utility>

#include "src/api/load.h"
#include "src/base/errors.h"
#include "src/cli/classes.h"
#include "src/cli/commands.h"
#include "src/cli/inputs.h"
#include "src/cli/labels.h"
#include "src/cli/npy.h"
#include "src/cli/open.h"
#include "src/cli/output_files.h"
#include "src/cli/print.h"

namespace kernsmith::cli {
namespace {

// What the model's metadata says of the inputs and the outputs that are run, by their positions.
struct Annotations {
  std::vector<Normalization> normalizations;
  std::vector<Labels> labels;
};

Result<Annotations> ReadAnnotations(const Flags& flags, const LoadedNetwork& loaded,
                                    const SignatureInfo& info) {
  Annotations result = {std::vector<Normalization>(info.inputs.size()),
                        std::vector<Labels>(info.outputs.size())};
  const auto& signatures = loaded.network.signatures;
  const auto signature = std::ranges::find(signatures, flags.signature, &Signature::name);
  // Metadata is about the main graph alone.
  if (loaded.file == nullptr ||
      (!flags.signature.empty() && signature->graph != loaded.network.main)) {
    return result;
  }
  KERNSMITH_ASSIGN_OR_RETURN(FileDescription file, DescribeTflite(loaded.file->bytes()));
  const DescribedGraph& graph =
      *std::ranges::find(file.graphs, flags.signature, &DescribedGraph::signature);
  for (size_t i = 0; i < std::min(graph.inputs.size(), info.inputs.size()); ++i) {
    result.normalizations[i] = file.metadata.normalizations[graph.inputs[i].id];
  }
  // Each file can unpack to many megabytes.
  constexpr size_t kMaxLabelFiles = 4;
  size_t label_files = 0;
  for (size_t i = 0; i < std::min(graph.outputs.size(), info.outputs.size()); ++i) {
    const std::string& name = file.metadata.label_files[graph.outputs[i].id];
    if (name.empty() || ++label_files > kMaxLabelFiles) continue;
    Result<Labels> labels = ReadPackedLabels(flags.model, name);
    if (labels.ok()) {
      result.labels[i] = *std::move(labels);
    } else {
      Warn({{Concat("the model's labels are left out: ", labels.status().message())}});
    }
  }
  return result;
}

std::string FileName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

Status CheckDistinctNames(const InputFiles& files) {
  std::set<std::string> names;
  for (const std::vector<std::string>& paths : files.runs) {
    if (names.insert(FileName(paths[0])).second) continue;
    return InvalidArgument("two inputs are named ", Quote(FileName(paths[0])),
                           ", so their outputs would share a folder");
  }
  return {};
}

// Runs the model on one set of files at a time, and reports.
class Job {
 public:
  Job(const Flags& flags, Runner& runner, const InputReader& reader, std::vector<Labels> packed,
      Labels given)
      : flags_(flags),
        runner_(runner),
        reader_(reader),
        packed_(std::move(packed)),
        given_(std::move(given)) {}

  // The result is what --json prints.
  Result<Json> Run(const std::vector<std::string>& paths, const std::string& output_dir) {
    KERNSMITH_RETURN_IF_ERROR(reader_.Read(paths, runner_));
    runner_.instance().Reset();
    KERNSMITH_RETURN_IF_ERROR(runner_.Run());
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<Labels> labels, LabelOutputs());
    if (!flags_.output_dir.empty()) KERNSMITH_RETURN_IF_ERROR(WriteOutputs(output_dir));
    Json outputs = Json::array();
    for (size_t i = 0; i < labels.size(); ++i) outputs.push_back(Describe(i, labels[i]));
    return Json{{"inputs", paths}, {"outputs", std::move(outputs)}};
  }

 private:
  // Those of --labels go to the first output that they fit.
  Result<std::vector<Labels>> LabelOutputs() const {
    const std::vector<TensorInfo>& outputs = runner_.info().outputs;
    std::vector<Labels> labels(outputs.size());
    std::string counts;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const size_t classes = ClassCount(outputs[i]);
      if (classes == 0) continue;
      counts += Concat(counts.empty() ? "" : ", and ", "output ", i, " has ", classes, " classes");
      labels[i] = flags_.labels.empty() ? packed_[i] : given_;
      if (!FitLabels(labels[i], classes, packed_[i])) labels[i].clear();
      if (!labels[i].empty() && !flags_.labels.empty()) return labels;
    }
    if (flags_.labels.empty()) return labels;
    return InvalidArgument(Quote(flags_.labels), " has ", given_.size(), " labels, but ",
                           counts.empty() ? "no output is a row of scores" : counts);
  }

  Status WriteOutputs(const std::string& folder) const {
    std::vector<OutputFile> files;
    for (const TensorInfo& output : runner_.info().outputs) {
      const InputBuffer data = runner_.output(files.size());
      files.push_back({Concat(folder, "/output", files.size(), ".npy"),
                       NpyHeader(output.format.type, output.shape),
                       {reinterpret_cast<const char*>(data.data()), data.size()}});
    }
    return WriteFiles(files);
  }

  Json Describe(size_t i, const Labels& labels) const {
    const TensorInfo& output = runner_.info().outputs[i];
    Json json = {{"name", output.name},
                 {"type", TypeName(output.format.type)},
                 {"shape", output.shape},
                 {"has_labels", !labels.empty()},
                 {"top", Json::array()}};
    // Whoever saves the outputs does not want every row of them printed.
    if (labels.empty() && !flags_.output_dir.empty()) return json;
    for (const auto& item : TopClasses(output, runner_.output(i), flags_.top)) {
      Json& row = json["top"].emplace_back();
      for (const auto& [index, score] : item) {
        row.push_back({{"index", index}, {"score", score}});
        if (!labels.empty()) row.back()["label"] = labels[index];
      }
    }
    return json;
  }

  const Flags& flags_;
  Runner& runner_;
  const InputReader& reader_;
  std::vector<Labels> packed_;
  Labels given_;
};

void PrintOutputs(const Flags& flags, const Json& outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Json& output = outputs[i];
    // A classifier's answer stands alone.
    const bool is_answer = output["has_labels"] && (outputs.size() == 1 || !flags.labels.empty());
    if (!is_answer && !flags.labels.empty()) continue;
    if (!is_answer) {
      PrintLine("output ", i, " ", Quote(output["name"].get<std::string>()), ": ",
                output["type"].get<std::string>(), " ", output["shape"].get<Shape>());
    }
    for (const Json& row : output["top"]) {
      if (&row != &output["top"].front()) PrintLine("");
      for (const Json& entry : row) {
        std::printf("%8.4f  %5zu  %s\n", entry["score"].get<double>(), entry["index"].get<size_t>(),
                    Escape(entry.value("label", "")).c_str());
      }
    }
  }
}

}  // namespace

Status RunCommand(const Invocation& call) {
  const Flags& flags = call.flags;
  KERNSMITH_ASSIGN_OR_RETURN(const LoadedNetwork loaded, LoadNetwork(flags.model));
  KERNSMITH_ASSIGN_OR_RETURN(Runner runner, OpenRunner(call, loaded));
  KERNSMITH_ASSIGN_OR_RETURN(const InputFiles files,
                             ListInputFiles(flags.inputs, runner.info().inputs.size()));
  if (!flags.output_dir.empty()) KERNSMITH_RETURN_IF_ERROR(CheckDistinctNames(files));
  KERNSMITH_ASSIGN_OR_RETURN(Annotations packed, ReadAnnotations(flags, loaded, runner.info()));
  KERNSMITH_ASSIGN_OR_RETURN(const InputReader reader,
                             InputReader::Create(flags, runner.info(), packed.normalizations));
  KERNSMITH_ASSIGN_OR_RETURN(Labels given,
                             flags.labels.empty() ? Result(Labels()) : ReadLabels(flags.labels));
  const bool is_random = IsBuiltInNetwork(flags.model);
  Job job(flags, runner, reader, std::move(packed.labels), std::move(given));

  // One bad file among many does not cost the results of the others.
  Json results = Json::array();
  size_t failures = 0;
  for (const std::vector<std::string>& paths : files.runs) {
    Result<Json> result =
        job.Run(paths, flags.output_dir + (files.is_list ? "/" + FileName(paths[0]) : ""));
    if (!result.ok() && !files.is_list) return result.status();
    if (!result.ok()) {
      ++failures;
      PrintFailure(result.status());
      results.push_back({{"inputs", paths}, {"error", result.status().message()}});
    } else if (flags.json) {
      results.push_back(*std::move(result));
    } else {
      if (files.is_list) PrintLine(Escape(paths[0]), ":");
      PrintOutputs(flags, (*result)["outputs"]);
    }
  }
  if (is_random) Warn({{Concat(flags.model, " has random weights, so its scores mean nothing")}});
  if (flags.json) {
    PrintJson({{"model", flags.model}, {"random_weights", is_random}, {"results", results}});
  }
  return failures == 0 ? Status()
                       : InvalidArgument(failures, " of ", files.runs.size(), " inputs failed");
}

}  // namespace kernsmith::cli
