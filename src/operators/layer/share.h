// One thread's part of a layer's work.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kernsmith {

struct ItemRange {
  size_t first;
  size_t end;

  size_t size() const { return end - first; }
};

// One of `count` parts, as equal as they can be. The default is the whole.
struct Share {
  size_t index = 0;
  size_t count = 1;

  // This share of `items`, which may be none. A single item goes to share 0.
  ItemRange Of(size_t items) const {
    if (count == 1) return {0, items};
    const auto boundary = [&](uint64_t i) {
      return static_cast<size_t>((items * i + count - 1) / count);
    };
    return {boundary(index), boundary(index + 1)};
  }
};

}  // namespace kernsmith
