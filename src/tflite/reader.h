// Reading .tflite files, which are not trusted.
#pragma once

#include <cstddef>
#include <span>

#include "kernsmith/status.h"
#include "src/runtime/graph.h"

namespace kernsmith {

inline constexpr size_t kTfliteAlignment = 8;

// The main subgraph. It points into `file`, which starts at a multiple of kTfliteAlignment.
Result<Graph> ReadTflite(std::span<const std::byte> file);

}  // namespace kernsmith
