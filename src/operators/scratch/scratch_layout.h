// Dividing a worker's scratch into arrays.
#pragma once

#include <cstddef>
#include <initializer_list>

#include "src/base/buffer.h"
#include "src/base/sizes.h"

namespace kernsmith {

template <class T>
struct ScratchArray {
  size_t offset = 0;

  T* in(std::byte* scratch) const { return reinterpret_cast<T*>(scratch + offset); }
};

class ScratchLayout {
 public:
  // Room for the product of `sizes` elements, starting on a cache line.
  template <class T>
  ScratchArray<T> Add(std::initializer_list<size_t> sizes) {
    const ScratchArray<T> array = {bytes_};
    const size_t end =
        SaturatingSum(bytes_, SaturatingProduct({SaturatingProduct(sizes), sizeof(T)}));
    bytes_ = end > SIZE_MAX - kCacheLineBytes ? SIZE_MAX : RoundUp(end, kCacheLineBytes);
    return array;
  }

  // SIZE_MAX if it overflows.
  size_t bytes() const { return bytes_; }

 private:
  size_t bytes_ = 0;
};

}  // namespace kernsmith
