#include "src/cli/output_files.h"

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "src/base/errors.h"

namespace kernsmith::cli {
namespace {

namespace fs = std::filesystem;

Status CannotWrite(const OutputFile& file, std::string_view why) {
  return IoError("cannot write ", Quote(file.path), ": ", why);
}

Status WriteDraft(const OutputFile& file, const std::string& draft) {
  std::error_code error;
  if (fs::exists(file.path, error) && !fs::is_regular_file(file.path, error)) {
    return CannotWrite(file, "it exists and is not a regular file");
  }
  if (const fs::path folder = fs::path(file.path).parent_path(); !folder.empty()) {
    fs::create_directories(folder, error);
    if (error) return CannotWrite(file, error.message());
  }
  std::FILE* stream = std::fopen(draft.c_str(), "wb");
  if (stream == nullptr) return CannotWrite(file, std::strerror(errno));
  bool whole = true;
  for (const std::string_view part : {std::string_view(file.head), file.body}) {
    whole = whole && (part.empty() || std::fwrite(part.data(), part.size(), 1, stream) == 1);
  }
  if (std::fclose(stream) != 0 || !whole) return CannotWrite(file, std::strerror(errno));
  return {};
}

}  // namespace

Status WriteFiles(std::span<const OutputFile> files) {
  // Differs between two runs that write to the same place.
  const std::string suffix =
      Concat(".", std::chrono::system_clock::now().time_since_epoch().count(), ".part");
  Status status;
  for (const OutputFile& file : files) {
    if (status.ok()) status = WriteDraft(file, file.path + suffix);
  }
  for (const OutputFile& file : files) {
    std::error_code error;
    if (status.ok()) fs::rename(file.path + suffix, file.path, error);
    if (error) status = CannotWrite(file, error.message());
    if (!status.ok()) fs::remove(file.path + suffix, error);
  }
  return status;
}

}  // namespace kernsmith::cli
