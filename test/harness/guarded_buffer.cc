#include "test/harness/guarded_buffer.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>

#if defined(_WIN32)
#include <windows.h>
#elif !defined(__wasm__)
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace kernsmith::testing {
namespace {

constexpr unsigned char kPattern = 0xA5;
constexpr size_t kPatternBytes = 128;

[[noreturn]] void Die(const char* reason) {
  std::fprintf(stderr, "GuardedBytes: %s\n", reason);
  std::abort();
}

// MapBetweenGuards returns `size` bytes, a multiple of PageSize, with no access on either side.
#if defined(__wasm__)
constexpr size_t kGuardSlack = kPatternBytes;
size_t PageSize() { return 256; }
void* MapBetweenGuards(size_t size) { return std::aligned_alloc(PageSize(), size); }
#elif defined(_WIN32)
constexpr size_t kGuardSlack = 0;
size_t PageSize() { return 4096; }
void* MapBetweenGuards(size_t size) {
  void* all = VirtualAlloc(nullptr, size + 2 * PageSize(), MEM_RESERVE, PAGE_NOACCESS);
  if (all == nullptr) return nullptr;
  return VirtualAlloc(static_cast<char*>(all) + PageSize(), size, MEM_COMMIT, PAGE_READWRITE);
}
#else
constexpr size_t kGuardSlack = 0;
size_t PageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }
void* MapBetweenGuards(size_t size) {
  void* all = mmap(nullptr, size + 2 * PageSize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED) return nullptr;
  void* inner = static_cast<char*>(all) + PageSize();
  return mprotect(inner, size, PROT_READ | PROT_WRITE) == 0 ? inner : nullptr;
}
#endif

// Mapping is slow, most of all under emulation, so mappings are kept by size and reused.
std::vector<void*>& SpareMappings(size_t capacity) {
  static auto* const by_log_size = new std::vector<void*>[64];
  return by_log_size[std::countr_zero(capacity)];
}

}  // namespace

GuardedBytes::GuardedBytes(size_t size, Guard guard)
    : size_(size), capacity_(std::bit_ceil(std::max(size + 2 * kGuardSlack, PageSize()))) {
  std::vector<void*>& spare = SpareMappings(capacity_);
  if (spare.empty()) spare.push_back(MapBetweenGuards(capacity_));
  pages_ = static_cast<unsigned char*>(spare.back());
  spare.pop_back();
  if (pages_ == nullptr) Die("out of memory");

  data_ = pages_ + (guard == Guard::kBefore ? kGuardSlack : capacity_ - kGuardSlack - size);
  const size_t before = std::min<size_t>(kPatternBytes, data_ - pages_);
  const size_t after = std::min<size_t>(kPatternBytes, pages_ + capacity_ - (data_ + size_));
  std::memset(data_ - before, kPattern, before + size_ + after);
}

GuardedBytes::~GuardedBytes() {
  const size_t before = std::min<size_t>(kPatternBytes, data_ - pages_);
  const size_t after = std::min<size_t>(kPatternBytes, pages_ + capacity_ - (data_ + size_));
  const auto intact = [](const unsigned char* bytes, size_t count) {
    return count == 0 || (bytes[0] == kPattern && std::memcmp(bytes, bytes + 1, count - 1) == 0);
  };
  if (!intact(data_ - before, before)) Die("a write before the start of a buffer");
  if (!intact(data_ + size_, after)) Die("a write past the end of a buffer");
  SpareMappings(capacity_).push_back(pages_);
}

}  // namespace kernsmith::testing
