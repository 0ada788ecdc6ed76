#include "src/api/load.h"

#include <memory>
#include <utility>

#include "src/base/errors.h"
#include "src/base/file.h"
#include "src/networks/mobilenet.h"
#include "src/runtime/tuning.h"
#include "src/tflite/reader.h"

namespace kernsmith {

bool IsBuiltInNetwork(const std::string& path) {
  return path == "mobilenet_v1" || path == "mobilenet_v2";
}

Result<LoadedNetwork> LoadNetwork(const std::string& path) {
  if (IsBuiltInNetwork(path)) {
    KERNSMITH_ASSIGN_OR_RETURN(GraphHandle graph,
                               path == "mobilenet_v1" ? BuildMobileNetV1() : BuildMobileNetV2());
    return LoadedNetwork{{std::move(graph)}};
  }
  KERNSMITH_ASSIGN_OR_RETURN(const auto file, MappedFile::Open(path));
  Result<LoadedNetwork> loaded = ReadNetwork(file->bytes(), file);
  return loaded.ok() ? std::move(loaded) : WithContext(loaded.status(), Quote(path));
}

Result<LoadedNetwork> ReadNetwork(std::span<const std::byte> bytes,
                                  std::shared_ptr<const MappedFile> file) {
  KERNSMITH_ASSIGN_OR_RETURN(TfliteNetwork read, ReadTflite(bytes, file));
  if (!read.blockers.empty()) return read.blockers[0];
  return LoadedNetwork{std::move(read.network), std::move(file), std::move(read.warnings)};
}

Result<CompileOptions> ResolveOptions(const ModelOptions& options,
                                      std::span<const KernelList> families,
                                      std::vector<std::string>& warnings) {
  CompileOptions resolved = {
      .batch = options.batch, .workers = WorkerCount(options.executor), .limits = options.limits};
  KERNSMITH_ASSIGN_OR_RETURN(resolved.choice, ResolveChoice(options.kernels, families));
  if (options.tuning_file.empty()) return resolved;

  KERNSMITH_ASSIGN_OR_RETURN(const Buffer file, ReadFile(options.tuning_file, kMaxTuningBytes));
  Result<TunedKernels> tuned =
      ParseTuning({file.data<char>(), file.size()}, resolved.choice, families, warnings);
  if (!tuned.ok()) return WithContext(tuned.status(), "tuning file ", Quote(options.tuning_file));
  resolved.tuned = *std::move(tuned);
  return resolved;
}

Result<std::unique_ptr<Instance>> Instantiate(const LoadedNetwork& loaded,
                                              const CompileOptions& options, Executor* executor) {
  const auto release = [&](std::span<const std::byte> constant) {
    if (loaded.file != nullptr) loaded.file->Release(constant);
  };
  KERNSMITH_ASSIGN_OR_RETURN(auto program, Compile(loaded.network, options, release));
  return Instance::Create(std::move(program), executor);
}

}  // namespace kernsmith
