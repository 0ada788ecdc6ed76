#include "src/base/buffer.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "src/base/errors.h"

namespace kernsmith {
namespace {

// Touching fresh memory in small pages takes ten times as long, and can be most of a model's load.
constexpr size_t kHugePageBytes = size_t{2} << 20;

#ifdef __linux__
// A last huge page is taken only if the buffer fills half of it.
size_t HugePageBytes(size_t bytes) {
  if (bytes < kHugePageBytes) return 0;
  return (bytes + kHugePageBytes / 2) / kHugePageBytes * kHugePageBytes;
}

void AskForHugePages(void* data, size_t bytes) { madvise(data, bytes, MADV_HUGEPAGE); }
#else
size_t HugePageBytes(size_t) { return 0; }
void AskForHugePages(void*, size_t) {}
#endif

thread_local AllocationBudget* current_budget = nullptr;

}  // namespace

AllocationBudget::AllocationBudget(size_t bytes, const char* what)
    : limit_(bytes), what_(what), outer_(current_budget) {
  current_budget = this;
}

AllocationBudget::~AllocationBudget() { current_budget = outer_; }

Result<Buffer> Buffer::Allocate(size_t bytes) {
  if (AllocationBudget* budget = current_budget) {
    if (bytes > budget->limit_ - budget->spent_) {
      return Unsupported(budget->what_, " are past the limit of ", budget->limit_, " bytes");
    }
    budget->spent_ += bytes;
  }
  Buffer buffer;
  if (bytes <= PTRDIFF_MAX - 2 * kHugePageBytes) {
    const size_t huge_bytes = HugePageBytes(bytes);
    const size_t alignment = huge_bytes > 0 ? kHugePageBytes : kCacheLineBytes;
    buffer.data_ = {
        ::operator new(std::max(bytes, huge_bytes), std::align_val_t{alignment}, std::nothrow),
        Free{alignment}};
    if (buffer.data_ && huge_bytes > 0) AskForHugePages(buffer.data(), huge_bytes);
  }
  if (!buffer.data_) {
    return MakeStatus(StatusCode::kOutOfMemory, {"out of memory for ", bytes, " bytes"});
  }
  buffer.size_ = bytes;
  return buffer;
}

Result<Buffer> Buffer::AllocateZeroed(size_t bytes) {
  Result<Buffer> buffer = Allocate(bytes);
  if (buffer.ok()) std::memset(buffer->data(), 0, bytes);
  return buffer;
}

void Buffer::Free::operator()(void* data) const {
  ::operator delete(data, std::align_val_t{alignment});
}

}  // namespace kernsmith
