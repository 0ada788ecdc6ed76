#include "src/base/mapped_file.h"

#include <cstdint>

#include "src/base/errors.h"
#include "src/base/file.h"

#if !defined(_WIN32) && !defined(__wasm__)
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#endif

namespace kernsmith {

#if defined(_WIN32) || defined(__wasm__)

Result<std::shared_ptr<const MappedFile>> MappedFile::Open(const std::string& path) {
  auto file = std::make_shared<MappedFile>();
  KERNSMITH_ASSIGN_OR_RETURN(file->contents_, ReadFile(path, PTRDIFF_MAX));
  file->bytes_ = {file->contents_.data(), file->contents_.size()};
  return std::shared_ptr<const MappedFile>(std::move(file));
}

MappedFile::~MappedFile() = default;

void MappedFile::Release(std::span<const std::byte> /*part*/) const {}

#else

Result<std::shared_ptr<const MappedFile>> MappedFile::Open(const std::string& path) {
  auto file = std::make_shared<MappedFile>();
  // Opening a pipe would otherwise wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat facts = {};
  const char* why = nullptr;
  if (descriptor < 0 || fstat(descriptor, &facts) != 0) {
    why = std::strerror(errno);
  } else if (!S_ISREG(facts.st_mode)) {
    why = "it is not a regular file";
  } else if (static_cast<uint64_t>(facts.st_size) > PTRDIFF_MAX) {
    why = "it is larger than the address space";
  } else if (const auto size = static_cast<size_t>(facts.st_size); size > 0) {
    const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED) why = std::strerror(errno);
    if (start != MAP_FAILED) file->bytes_ = {static_cast<const std::byte*>(start), size};
  }
  if (descriptor >= 0) close(descriptor);
  if (why != nullptr) return IoError("cannot read ", Quote(path), ": ", why);
  return std::shared_ptr<const MappedFile>(std::move(file));
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<std::byte*>(bytes_.data()), bytes_.size());
}

void MappedFile::Release(std::span<const std::byte> part) const {
  // Less is not worth a call to the system, and the faults on its neighbours.
  constexpr size_t kLeastBytes = size_t{128} << 10;
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(part.data()) - reinterpret_cast<uintptr_t>(bytes_.data());
  if (part.size() < kLeastBytes || offset >= bytes_.size()) return;
  const size_t slack = offset % static_cast<size_t>(sysconf(_SC_PAGESIZE));
  madvise(const_cast<std::byte*>(part.data()) - slack, part.size() + slack, MADV_DONTNEED);
}

#endif

}  // namespace kernsmith
