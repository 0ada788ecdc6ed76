// Files of class names.
#pragma once

#include <string>
#include <vector>

#include "kernsmith/status.h"

namespace kernsmith::cli {

using Labels = std::vector<std::string>;

// One label a line, in UTF-8.
Result<Labels> ReadLabels(const std::string& path);
Result<Labels> ReadPackedLabels(const std::string& model_path, const std::string& name);

// Adds or drops a first label, if it is known to be the background and that makes `classes` of
// them. `packed` are the model's own, or none. Returns whether there are now that many.
bool FitLabels(Labels& labels, size_t classes, const Labels& packed);

}  // namespace kernsmith::cli
