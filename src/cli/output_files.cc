// In POSIX calls, because WebAssembly's C++ library has no <filesystem>.

#include "src/cli/output_files.h"

#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>

#include "src/base/errors.h"

#ifdef _WIN32
#include <windows.h>
#endif

namespace kernsmith::cli {
namespace {

#ifdef _WIN32
void MakeFolder(const std::string& path) { CreateDirectoryA(path.c_str(), nullptr); }
bool Replace(const std::string& from, const std::string& to) {
  errno = EACCES;
  return MoveFileExA(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0;
}
#else
void MakeFolder(const std::string& path) { mkdir(path.c_str(), 0777); }
bool Replace(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0;
}
#endif

Status CannotWrite(const OutputFile& file, const char* why) {
  return IoError("cannot write ", Quote(file.path), ": ", why);
}

Status WriteDraft(const OutputFile& file, const std::string& draft) {
  if (struct stat facts = {}; stat(file.path.c_str(), &facts) == 0 && !S_ISREG(facts.st_mode)) {
    return CannotWrite(file, "it exists and is not a regular file");
  }
  // A folder that cannot be made shows when the file is opened.
  for (size_t slash = 0; (slash = draft.find('/', slash + 1)) != std::string::npos;) {
    MakeFolder(draft.substr(0, slash));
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

// Differs between two runs that write to the same place.
std::string DraftSuffix() {
  return Concat(".", std::chrono::system_clock::now().time_since_epoch().count(), ".part");
}

}  // namespace

Status CheckWritable(const std::string& path) {
  const std::string draft = path + DraftSuffix();
  const Status status = WriteDraft({path}, draft);
  std::remove(draft.c_str());
  return status;
}

Status WriteFiles(std::span<const OutputFile> files) {
  const std::string suffix = DraftSuffix();
  Status status;
  for (const OutputFile& file : files) {
    if (status.ok()) status = WriteDraft(file, file.path + suffix);
  }
  for (const OutputFile& file : files) {
    const std::string draft = file.path + suffix;
    if (status.ok() && !Replace(draft, file.path)) status = CannotWrite(file, std::strerror(errno));
    if (!status.ok()) std::remove(draft.c_str());
  }
  return status;
}

}  // namespace kernsmith::cli
