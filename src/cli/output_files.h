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

// Whether WriteFiles could write there. Leaves no file behind.
Status CheckWritable(const std::string& path);

// Writes each beside its place, making folders as needed, and renames them once all are whole.
Status WriteFiles(std::span<const OutputFile> files);

}  // namespace kernsmith::cli
