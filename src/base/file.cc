#include "src/base/file.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "src/base/errors.h"

namespace kernsmith {

Result<Buffer> ReadFile(const std::string& path, size_t max_bytes) {
  const auto failure = [&](const char* why) {
    return IoError("cannot read ", Quote(path), ": ", why);
  };
  struct stat facts = {};
  if (stat(path.c_str(), &facts) != 0) return failure(std::strerror(errno));
  if (!S_ISREG(facts.st_mode)) return failure("it is not a regular file");
  if (static_cast<uint64_t>(facts.st_size) > max_bytes) {
    return Unsupported(Quote(path), " has ", facts.st_size, " bytes, past the limit of ",
                       max_bytes);
  }
  KERNSMITH_ASSIGN_OR_RETURN(Buffer contents, Buffer::Allocate(static_cast<size_t>(facts.st_size)));
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return failure(std::strerror(errno));
  const bool whole = std::fread(contents.data(), 1, contents.size(), file) == contents.size();
  std::fclose(file);
  if (!whole) return failure("it ended early");
  return contents;
}

}  // namespace kernsmith
