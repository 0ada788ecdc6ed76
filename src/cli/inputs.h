// From the operands of `run` to a model's inputs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/cli/flags.h"
#include "src/cli/photo.h"
#include "src/cli/runner.h"

namespace kernsmith::cli {

struct InputFiles {
  std::vector<std::vector<std::string>> runs;  // For each run, a file for each input.
  bool is_list = false;                        // The operands were a folder, or several runs.
};

Result<InputFiles> ListInputFiles(const std::vector<std::string>& operands, size_t inputs);

class InputReader {
 public:
  // `normalizations` are what the model's metadata gives for each input.
  static Result<InputReader> Create(const Flags& flags, const SignatureInfo& signature,
                                    const std::vector<Normalization>& normalizations);

  // Resizes the model to suit the files, and fills its inputs.
  Status Read(const std::vector<std::string>& paths, Runner& runner) const;

 private:
  // As the model declares them; but one that --shape sets has that shape, and no open axis.
  std::vector<TensorInfo> inputs_;
  std::vector<PixelScale> scales_;
};

}  // namespace kernsmith::cli
