// Reading the indices that a model computes, which nothing may trust.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernsmith/status.h"
#include "kernsmith/types.h"
#include "src/operators/base/scheduler.h"

namespace kernsmith {

// Calls body(pointer), with the pointer cast to `type`: int16, int32 or int64.
template <class Body>
auto WithIndices(const void* indices, DataType type, Body body) {
  if (type == DataType::kInt32) return body(static_cast<const int32_t*>(indices));
  if (type == DataType::kInt64) return body(static_cast<const int64_t*>(indices));
  return body(static_cast<const int16_t*>(indices));
}

inline int64_t IndexAt(const void* indices, DataType type, size_t i) {
  return WithIndices(indices, type, [&](const auto* typed) { return int64_t{typed[i]}; });
}

// How many offsets a step works out at a time, on its stack.
inline constexpr size_t kOffsetBatch = 256;

// Turns tuples of indices, one index for each of some neighbouring axes, into byte offsets.
class IndexTuples {
 public:
  // `sizes` are those axes', and `slice_bytes` is what one tuple picks.
  IndexTuples(DataType type, std::span<const size_t> sizes, size_t slice_bytes);

  size_t slice_bytes() const { return slice_bytes_; }

  // Refuses any index that is outside its axis, in the first `count` tuples.
  Status Check(const void* indices, size_t count) const;

  // Of tuples that Check has passed.
  void Offsets(const void* indices, ItemRange tuples, size_t* offsets) const;

 private:
  DataType type_;
  std::vector<size_t> sizes_;
  size_t slice_bytes_;
};

}  // namespace kernsmith
