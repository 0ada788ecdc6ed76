// The steps from a path and options to a program, which Model and the CLI share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernsmith/model.h"
#include "src/runtime/program.h"

namespace kernsmith {

// A .tflite file, or a built-in network. Errors name the file.
Result<Graph> LoadGraph(const std::string& path);

// Looks for the kernels that the options and the tuning file name in `families`.
Result<CompileOptions> ResolveOptions(const ModelOptions& options,
                                      std::span<const KernelList> families,
                                      std::vector<std::string>& warnings);

}  // namespace kernsmith
