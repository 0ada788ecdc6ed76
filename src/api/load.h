// The steps from a path and options to an instance, which Model and the CLI share.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernsmith/model.h"
#include "src/base/mapped_file.h"
#include "src/runtime/instance.h"

namespace kernsmith {

struct LoadedNetwork {
  Network network;
  std::shared_ptr<const MappedFile> file;  // Null unless it came from one.
  std::vector<std::string> warnings;
};

bool IsBuiltInNetwork(const std::string& path);

// A model file, or a built-in network. Errors name the file.
Result<LoadedNetwork> LoadNetwork(const std::string& path);

// It points into `bytes`, which start at a multiple of kTfliteAlignment.
Result<LoadedNetwork> ReadNetwork(std::span<const std::byte> bytes,
                                  std::shared_ptr<const MappedFile> file = nullptr);

// Looks for the kernels that the options and the tuning file name in `families`.
Result<CompileOptions> ResolveOptions(const ModelOptions& options,
                                      std::span<const KernelList> families,
                                      std::vector<std::string>& warnings);

Result<std::unique_ptr<Instance>> Instantiate(const LoadedNetwork& loaded,
                                              const CompileOptions& options, Executor* executor);

}  // namespace kernsmith
