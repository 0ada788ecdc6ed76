#include "test/harness/guarded_buffer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "test/harness/environment.h"

#if defined(_WIN32)
#include <windows.h>
#elif !defined(__wasm__)
#include <signal.h>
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

std::vector<const GuardedBytes*>& LiveBuffers() {
  static auto* const buffers = new std::vector<const GuardedBytes*>;
  return *buffers;
}

#if defined(__wasm__) || defined(_WIN32)
void ExplainFaults() {}
#else
struct sigaction earlier_handler;

// The fault comes from a kernel, which holds no lock, so it is safe to print. On return the access
// faults again, into the earlier handler.
void ExplainFault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  sigaction(SIGSEGV, &earlier_handler, nullptr);
  for (const GuardedBytes* buffer : LiveBuffers())
    buffer->ReportIfStray(fault->si_addr, "An access");
  PrintRerunCommand();
}

void ExplainFaults() {
  [[maybe_unused]] static const int installed = [] {
    struct sigaction handler = {};
    handler.sa_sigaction = ExplainFault;
    handler.sa_flags = SA_SIGINFO;
    return sigaction(SIGSEGV, &handler, &earlier_handler);
  }();
}
#endif

}  // namespace

GuardedBytes::GuardedBytes(size_t size, Guard guard, SourceLine declared)
    : declared_(declared),
      size_(size),
      capacity_(std::bit_ceil(std::max(size + 2 * kGuardSlack, PageSize()))) {
  std::vector<void*>& spare = SpareMappings(capacity_);
  if (spare.empty()) spare.push_back(MapBetweenGuards(capacity_));
  pages_ = static_cast<unsigned char*>(spare.back());
  spare.pop_back();
  if (pages_ == nullptr) Die("out of memory");

  data_ = pages_ + (guard == Guard::kBefore ? kGuardSlack : capacity_ - kGuardSlack - size);
  const size_t before = std::min<size_t>(kPatternBytes, data_ - pages_);
  const size_t after = std::min<size_t>(kPatternBytes, pages_ + capacity_ - (data_ + size_));
  std::memset(data_ - before, kPattern, before + size_ + after);
  ExplainFaults();
  LiveBuffers().push_back(this);
}

GuardedBytes::~GuardedBytes() {
  const size_t before = std::min<size_t>(kPatternBytes, data_ - pages_);
  const size_t after = std::min<size_t>(kPatternBytes, pages_ + capacity_ - (data_ + size_));
  const auto check_pattern = [this](const unsigned char* bytes, size_t count) {
    if (count == 0 || (bytes[0] == kPattern && std::memcmp(bytes, bytes + 1, count - 1) == 0))
      return;
    ReportIfStray(std::find_if(bytes, bytes + count, [](int byte) { return byte != kPattern; }),
                  "A write");
    PrintRerunCommand();
    std::abort();
  };
  check_pattern(data_ - before, before);
  check_pattern(data_ + size_, after);
  SpareMappings(capacity_).push_back(pages_);
  std::erase(LiveBuffers(), this);
}

void GuardedBytes::ReportIfStray(const void* address, const char* access) const {
  const auto at = reinterpret_cast<uintptr_t>(address);
  const auto pages = reinterpret_cast<uintptr_t>(pages_);
  const auto start = reinterpret_cast<uintptr_t>(data_);
  if (at < pages - PageSize() || at >= pages + capacity_ + PageSize()) return;
  ::testing::Message message;
  message << access << " at byte " << static_cast<intptr_t>(at - start) << ", "
          << (at < start ? "before the start" : "past the end") << " of the buffer of " << size_
          << " bytes from " << declared_.file << ":" << declared_.line;
  // The failure adds the traces, but a death test, which reads only stderr, would not see it.
  std::fprintf(stderr, "%s\n", message.GetString().c_str());
  ADD_FAILURE_AT(declared_.file, declared_.line) << "This buffer was overrun";
  std::fflush(stdout);
}

}  // namespace kernsmith::testing
