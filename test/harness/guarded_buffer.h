// Test buffers that turn an access outside them into a failure.
#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

namespace kernsmith::testing {

// A buffer can touch only one unmapped page at a time, so tests run with each.
enum class Guard { kBefore, kAfter };
inline constexpr Guard kBothGuards[] = {Guard::kBefore, Guard::kAfter};

// Where a buffer was declared, by which a failure names it.
struct SourceLine {
  const char* file;
  int line;
  static SourceLine OfCaller(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    return {file, line};
  }
};

// Bytes that lie against an unmapped page. The slack on the other side holds a pattern that the
// destructor checks; WebAssembly cannot unmap, and has only the pattern, on both sides.
// A stray access fails the test with the buffer, the side and the SCOPED_TRACEs, which should give
// the shape. Make and destroy them on one thread.
class GuardedBytes {
 public:
  GuardedBytes(size_t size, Guard guard, SourceLine declared = SourceLine::OfCaller());
  GuardedBytes(const GuardedBytes&) = delete;
  GuardedBytes& operator=(const GuardedBytes&) = delete;
  ~GuardedBytes();

  void* data() const { return data_; }

  // If `address` is outside the buffer but in or next to its pages, fails the test and says so.
  void ReportIfStray(const void* address, const char* access) const;

 private:
  SourceLine declared_;
  size_t size_;
  size_t capacity_;
  unsigned char* pages_;
  unsigned char* data_;
};

// Elements start as the byte 0xA5 unless given.
template <class T>
class GuardedBuffer {
 public:
  GuardedBuffer(size_t size, Guard guard, SourceLine declared = SourceLine::OfCaller())
      : bytes_(size * sizeof(T), guard, declared), size_(size) {}
  GuardedBuffer(const std::vector<T>& values, Guard guard,
                SourceLine declared = SourceLine::OfCaller())
      : GuardedBuffer(values.size(), guard, declared) {
    if (size_ > 0) std::memcpy(data(), values.data(), size_ * sizeof(T));
  }

  T* data() const { return static_cast<T*>(bytes_.data()); }
  size_t size() const { return size_; }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](size_t index) const { return data()[index]; }
  std::vector<T> ToVector() const { return {begin(), end()}; }

 private:
  GuardedBytes bytes_;
  size_t size_;
};

}  // namespace kernsmith::testing
