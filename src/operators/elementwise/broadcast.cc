#include "src/operators/elementwise/broadcast.h"

#include <algorithm>
#include <cstring>

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

// A call of a kernel costs about as much as copying this many elements.
constexpr size_t kLongRun = 256;

}  // namespace

Broadcast::Broadcast(const Shape& shape, const Shape& whole, size_t element_bytes,
                     bool may_be_scalar, size_t most_per_block)
    : element_bytes_(element_bytes), runs_(whole, {BroadcastStrides(shape, whole, element_bytes)}) {
  const size_t total = runs_.turns(), long_run = std::min(kLongRun, total);
  line_ = period_ = total;
  // The outermost loop that repeats something small enough to keep in a buffer.
  size_t span = total;
  for (const Loop<1>& loop : runs_.loops()) {
    const size_t inner = span / loop.size;
    if (loop.strides[0] == 0 && inner <= most_per_block && span >= long_run) {
      line_ = span;
      period_ = inner;
      break;
    }
    span = inner;
  }

  run_ = runs_.PopInnermost();
  const bool repeats = run_.strides[0] == 0 && total > 1;
  if (run_.size < long_run || (repeats && !may_be_scalar)) return;
  access_ = repeats ? Access::kScalar : (run_.size == total ? Access::kWhole : Access::kInPlace);
  line_ = run_.size;
}

template <class Element>
void Broadcast::ExpandRuns(const std::byte* data, ItemRange block, std::byte* buffer) const {
  auto* target = reinterpret_cast<Element*>(buffer);
  const size_t length = run_.size;
  const bool repeats = run_.strides[0] == 0;
  size_t skipped = block.begin % length, left = block.size();
  runs_.ForEach({block.begin / length, DivideRoundUp(block.end, length)}, [&](const auto& offsets) {
    const size_t count = std::min(length - skipped, left);
    if (repeats) {
      Element element;
      std::memcpy(&element, data + offsets[0], sizeof(Element));
      std::fill_n(target, count, element);
    } else {
      std::memcpy(target, data + offsets[0] + skipped * sizeof(Element), count * sizeof(Element));
    }
    target += count;
    left -= count;
    skipped = 0;
  });
}

void Broadcast::Expand(const std::byte* data, ItemRange block, std::byte* buffer) const {
  // One period, then copies of what is there.
  const size_t first = period_ == 1 ? block.size() : std::min(period_, block.size());
  const ItemRange part = {block.begin, block.begin + first};
  if (element_bytes_ == 1) ExpandRuns<uint8_t>(data, part, buffer);
  if (element_bytes_ == 2) ExpandRuns<uint16_t>(data, part, buffer);
  if (element_bytes_ == 4) ExpandRuns<uint32_t>(data, part, buffer);
  if (element_bytes_ == 8) ExpandRuns<uint64_t>(data, part, buffer);
  const size_t bytes = block.size() * element_bytes_;
  for (size_t done = first * element_bytes_; done < bytes; done *= 2) {
    std::memcpy(buffer + done, buffer, std::min(done, bytes - done));
  }
}

}  // namespace kernsmith
