// Memory that the library owns: packed weights, scratch and the arena.
#pragma once

#include <cstddef>
#include <memory>

#include "kernsmith/status.h"

namespace kernsmith {

inline constexpr size_t kCacheLineBytes = 64;

// Bytes that start on a cache line.
class Buffer {
 public:
  Buffer() = default;

  static Result<Buffer> Allocate(size_t bytes);
  static Result<Buffer> AllocateZeroed(size_t bytes);

  template <class T = std::byte>
  T* data() {
    return static_cast<T*>(data_.get());
  }
  template <class T = std::byte>
  const T* data() const {
    return static_cast<const T*>(data_.get());
  }
  size_t size() const { return size_; }

 private:
  struct Free {
    size_t alignment;
    void operator()(void* data) const;
  };
  std::unique_ptr<void, Free> data_;
  size_t size_ = 0;
};

// While it lives, the buffers that this thread allocates may add up to no more than the limit,
// whether or not they are freed. So a size is refused before it is touched, whoever asks for it.
class AllocationBudget {
 public:
  // `what` names them in the message.
  AllocationBudget(size_t bytes, const char* what);
  ~AllocationBudget();

  AllocationBudget(const AllocationBudget&) = delete;
  AllocationBudget& operator=(const AllocationBudget&) = delete;

 private:
  friend class Buffer;

  size_t limit_;
  size_t spent_ = 0;
  const char* what_;
  AllocationBudget* outer_;
};

}  // namespace kernsmith
