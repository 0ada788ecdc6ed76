// Where each tensor lives while a model runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/status.h"
#include "src/runtime/graph.h"
#include "src/runtime/schedule.h"

namespace kernsmith {

struct Place {
  enum class Kind : uint8_t { kConstant, kArena, kInput, kOutput };
  Kind kind = Kind::kConstant;
  size_t buffer = 0;  // Which of the segment's inputs or outputs.
  size_t offset = 0;

  bool operator==(const Place&) const = default;
};

struct MemoryPlan {
  std::vector<Place> places;  // By tensor.
  size_t arena_bytes = 0;

  // When each of the segment's inputs is last read, and each output first written. Step s reads at
  // the time 2s + 1 and writes then too, but reads at 2s an input that it may overwrite.
  std::vector<size_t> last_reads, first_writes;
  // For each output, the input that its first step may overwrite with it, if there is one.
  std::vector<size_t> overwritten;

  // Whether an output can be given the very memory of an input.
  bool MayShare(size_t input, size_t output) const {
    const size_t slack = overwritten[output] == input ? 0 : 1;
    return last_reads[input] + slack < first_writes[output];
  }
};

// Steps read and write the segment's inputs and outputs directly, and tensors that are not alive
// together share the arena. With `drop_copies`, a copy whose two sides can be the same memory
// leaves the schedule, and so does a slice or a concatenation whose parts can lie inside the whole.
// An output that planning computed gets a tensor and a copy of its own.
Result<MemoryPlan> PlanMemory(Schedule& schedule, bool drop_copies, size_t max_bytes);

}  // namespace kernsmith
