// Looking up rows of a table whose codes may be of 8, 4 or 2 bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernsmith/types.h"
#include "src/operators/base/step.h"

namespace kernsmith {

struct EmbeddingTable {
  DataType type = DataType::kFloat32;
  size_t rows = 0;
  size_t width = 0;
  // If there are none, rows are copied, and their elements must be whole bytes. Otherwise they
  // become floats, and each scale serves an equal run of the table: all of it, a row or a block.
  std::span<const float> scales;
  std::span<const int32_t> zero_points;  // One, or one for each scale.
};

// Input 0 is `count` int32 ids, and input 1 the table. An id out of range is an error. The step
// refers to the table's spans.
StepResult PlanEmbeddingLookup(const EmbeddingTable& table, size_t count);

}  // namespace kernsmith
