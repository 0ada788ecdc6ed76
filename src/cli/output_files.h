// Writing files so that a failure leaves the earlier ones as they were.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "kernsmith/status.h"

namespace kernsmith::cli {

struct OutputFile {
  std::string path;
  std::string head;
  std::string_view body;  // Follows the head.
};

// Writes each beside its place, making folders as needed, and renames them once all are whole.
Status WriteFiles(std::span<const OutputFile> files);

}  // namespace kernsmith::cli
