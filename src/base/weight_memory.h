// Memory for packed weights, which are streamed from end to end on every run.
#pragma once

#include <cstddef>
#include <memory>

#include "kernsmith/status.h"

namespace kernsmith {

// Uninitialized bytes that start on a cache line. Streaming from huge pages is a fifth faster, and
// a layer is often smaller than one, so layers that are packed in turn share them.
Result<std::shared_ptr<std::byte>> AllocateWeights(size_t bytes);

}  // namespace kernsmith
