// The command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernsmith/model.h"
#include "src/base/quantization.h"

namespace kernsmith::cli {

enum class Command { kHelp, kVersion, kInfo, kKernels, kRun, kBench, kTune };

struct Flags {
  Command command = Command::kHelp;
  std::string model;
  std::vector<std::string> inputs;
  ModelOptions options;  // Without an executor.
  size_t threads = 1;

  std::string labels;
  std::string output_dir;
  std::optional<FloatRange> input_range;
  bool json = false;
  bool per_layer = false;
  double seconds = 1;
  std::string output;
  bool experimental = false;
};

extern const char kHelp[];

// A failure means a wrong call.
Result<Flags> ParseFlags(int argc, char** argv);

}  // namespace kernsmith::cli
