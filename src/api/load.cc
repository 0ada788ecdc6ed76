#include "src/api/load.h"

#include <memory>
#include <utility>

#include "src/base/errors.h"
#include "src/base/file.h"
#include "src/base/parallel.h"
#include "src/runtime/limits.h"
#include "src/runtime/mobilenet.h"
#include "src/runtime/tuning.h"
#include "src/tflite/reader.h"

namespace kernsmith {

Result<Graph> LoadGraph(const std::string& path) {
  if (path == "mobilenet_v1") return BuildMobileNetV1();
  if (path == "mobilenet_v2") return BuildMobileNetV2();
  KERNSMITH_ASSIGN_OR_RETURN(Buffer file, ReadFile(path, kMaxFileBytes));
  Result<Graph> graph = ReadTflite({file.data(), file.size()});
  if (!graph.ok()) return WithContext(graph.status(), Quote(path));
  graph->storage.push_back(std::make_shared<Buffer>(std::move(file)));
  return graph;
}

Result<CompileOptions> ResolveOptions(const ModelOptions& options,
                                      std::span<const KernelList> families,
                                      std::vector<std::string>& warnings) {
  CompileOptions resolved = {.batch = options.batch, .workers = WorkerCount(options.executor)};
  KERNSMITH_ASSIGN_OR_RETURN(resolved.choice, ResolveChoice(options.kernels, families));
  if (options.tuning_file.empty()) return resolved;

  KERNSMITH_ASSIGN_OR_RETURN(const Buffer file, ReadFile(options.tuning_file, kMaxTuningBytes));
  Result<LayerKernels> tuned =
      ParseTuning({file.data<char>(), file.size()}, resolved.choice, families, warnings);
  if (!tuned.ok()) return WithContext(tuned.status(), "tuning file ", Quote(options.tuning_file));
  resolved.tuned = *std::move(tuned);
  return resolved;
}

}  // namespace kernsmith
