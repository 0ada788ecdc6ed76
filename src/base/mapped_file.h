// A file's bytes, in memory only while they are looked at.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "kernsmith/status.h"
#include "src/base/buffer.h"

namespace kernsmith {

// Windows and WebAssembly read the whole file instead.
class MappedFile {
 public:
  // Errors name the file.
  static Result<std::shared_ptr<const MappedFile>> Open(const std::string& path);

  MappedFile() = default;
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const std::byte> bytes() const { return bytes_; }

  // Lets the system drop these pages, if they are the file's. They can still be read.
  void Release(std::span<const std::byte> part) const;

 private:
  std::span<const std::byte> bytes_;
  Buffer contents_;  // Where there is no mapping.
};

}  // namespace kernsmith
