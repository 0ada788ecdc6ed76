// Files of class names.
#pragma once

#include <string>
#include <vector>

#include "kernsmith/status.h"

namespace kernsmith::cli {

// One label a line, in UTF-8, fit to print.
Result<std::vector<std::string>> ReadLabels(const std::string& path);

// Adds or drops a first label for the background class, if that makes `classes` of them. Returns
// whether there are now that many.
bool FitLabels(std::vector<std::string>& labels, size_t classes);

}  // namespace kernsmith::cli
