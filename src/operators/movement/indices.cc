#include "src/operators/movement/indices.h"

#include <algorithm>

#include "src/base/errors.h"

namespace kernsmith {

IndexTuples::IndexTuples(DataType type, std::span<const size_t> sizes, size_t slice_bytes)
    : type_(type), sizes_(sizes.begin(), sizes.end()), slice_bytes_(slice_bytes) {}

Status IndexTuples::Check(const void* indices, size_t count) const {
  return WithIndices(indices, type_, [&](const auto* typed) -> Status {
    const size_t depth = sizes_.size();
    for (size_t axis = 0; axis < depth; ++axis) {
      const size_t size = sizes_[axis];
      for (size_t i = 0; i < count; ++i) {
        const int64_t index = typed[i * depth + axis];
        if (static_cast<uint64_t>(index) >= size) {
          return InvalidArgument("index ", index, " is out of range for an axis of size ", size);
        }
      }
    }
    return {};
  });
}

void IndexTuples::Offsets(const void* indices, ItemRange tuples, size_t* offsets) const {
  std::fill_n(offsets, tuples.size(), 0);
  WithIndices(indices, type_, [&](const auto* typed) {
    const size_t depth = sizes_.size();
    size_t stride = slice_bytes_;
    for (size_t axis = depth; axis-- > 0; stride *= sizes_[axis]) {
      for (size_t i = 0; i < tuples.size(); ++i) {
        offsets[i] += static_cast<size_t>(typed[(tuples.begin + i) * depth + axis]) * stride;
      }
    }
  });
}

}  // namespace kernsmith
