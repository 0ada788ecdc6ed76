// From the flags to a model that is ready to run.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "src/cli/commands.h"
#include "src/cli/runner.h"

namespace kernsmith::cli {

// What --shape gives for each of the inputs, if anything.
Result<std::vector<std::optional<Shape>>> ShapesFromFlags(const Flags& flags,
                                                          const SignatureInfo& signature);

// The chosen signature, at the shapes that the model declares. Prints the model's warnings.
Result<Runner> OpenRunner(const Invocation& call, const LoadedNetwork& loaded);

// Resizes as --shape says, and fills the inputs at random. An open axis has no size to time at, so
// it is refused unless it is the first or the model declares a size above 1.
Status PrepareForTiming(const Flags& flags, Runner& runner);

}  // namespace kernsmith::cli
