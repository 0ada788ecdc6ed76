// The command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernsmith/model.h"
#include "src/base/quantization.h"

namespace kernsmith::cli {

enum class Command { kHelp, kVersion, kInfo, kKernels, kInspect, kRun, kBench, kTune };

// What one --shape says.
struct InputShape {
  std::string input;  // Its name or number. Empty if it is the only one.
  Shape shape;
};

struct Flags {
  Command command = Command::kHelp;
  std::string model;
  std::vector<std::string> inputs;
  ModelOptions options;  // Without an executor.
  size_t threads = 1;

  std::string signature;
  std::vector<InputShape> shapes;
  std::string labels;
  size_t top = 5;
  std::string output_dir;
  std::optional<FloatRange> input_range;
  std::vector<float> input_mean, input_deviation;
  bool json = false;
  bool per_layer = false;
  double seconds = 1;
  std::string output;
  bool experimental = false;
};

std::string Help();

// A failure means a wrong call.
Result<Flags> ParseFlags(int argc, char** argv);

}  // namespace kernsmith::cli
