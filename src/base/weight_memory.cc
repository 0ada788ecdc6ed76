#include "src/base/weight_memory.h"

#include <atomic>
#include <utility>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

// A slab lives as long as any of its parts, and takes memory only where it has been written.
constexpr size_t kSlabBytes = size_t{8} << 20;
constexpr size_t kLargestPart = kSlabBytes / 4;
constexpr size_t kSmallestPart = size_t{48} << 10;  // Less is not worth starting a huge page for.

#ifdef __linux__
constexpr bool kHasHugePages = true;
#else
constexpr bool kHasHugePages = false;
#endif

struct Slabs {
  std::atomic_flag busy;
  std::weak_ptr<Buffer> current;
  size_t used = 0;
};

// Holds the slabs if they are free. Nobody waits for them, so a forked child cannot hang here.
class Claim {
 public:
  explicit Claim(Slabs& slabs) : slabs_(slabs), held_(!slabs.busy.test_and_set()) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() {
    if (held_) slabs_.busy.clear();
  }
  bool held() const { return held_; }

 private:
  Slabs& slabs_;
  bool held_;
};

Result<std::shared_ptr<Buffer>> AllocateShared(size_t bytes) {
  KERNSMITH_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(bytes));
  return std::make_shared<Buffer>(std::move(buffer));
}

// Null if the bytes are better off in a buffer of their own.
std::shared_ptr<std::byte> TakeFromSlab(size_t bytes) {
  if (!kHasHugePages || bytes < kSmallestPart || bytes > kLargestPart) return nullptr;
  static Slabs& slabs = *new Slabs;  // Never destroyed: another thread may be loading at exit.
  const Claim claim(slabs);
  if (!claim.held()) return nullptr;
  std::shared_ptr<Buffer> slab = slabs.current.lock();
  if (slab == nullptr || bytes > kSlabBytes - slabs.used) {
    const Result<std::shared_ptr<Buffer>> fresh = AllocateShared(kSlabBytes);
    if (!fresh.ok()) return nullptr;
    slabs.current = slab = *fresh;
    slabs.used = 0;
  }
  std::byte* part = slab->data() + slabs.used;
  slabs.used += RoundUp(bytes, kCacheLineBytes);
  return {slab, part};
}

}  // namespace

Result<std::shared_ptr<std::byte>> AllocateWeights(size_t bytes) {
  if (std::shared_ptr<std::byte> part = TakeFromSlab(bytes)) return part;
  KERNSMITH_ASSIGN_OR_RETURN(const std::shared_ptr<Buffer> own, AllocateShared(bytes));
  return std::shared_ptr<std::byte>(own, own->data());
}

}  // namespace kernsmith
