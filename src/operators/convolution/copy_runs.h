// Copying short runs of bytes, where a call of memcpy for each would take most of the time.
#pragma once

#include <cstddef>

namespace kernsmith {

// Copies `count` runs of `bytes` each, and touches nothing between them. Steps count bytes.
void CopyRuns(size_t count, size_t bytes, const std::byte* source, size_t source_step,
              std::byte* target, size_t target_step);

// RepeatElements may write up to this many bytes past its output.
inline constexpr size_t kRepeatOverrun = 16;

// Writes each of `count` elements `times` times over. An element has 1 or 4 bytes.
void RepeatElements(size_t count, size_t element_bytes, size_t times, const std::byte* source,
                    std::byte* target);

}  // namespace kernsmith
