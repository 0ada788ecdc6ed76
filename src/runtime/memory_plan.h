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
  size_t position = 0;  // An offset in the arena, or an index among the caller's buffers.
  const void* constant = nullptr;
};

struct MemoryPlan {
  std::vector<Place> places;  // By tensor.
  size_t arena_bytes = 0;
};

// Steps read and write the caller's buffers directly, and tensors that are not alive together share
// the arena. With `drop_copies`, a copy whose two sides can be the same memory leaves the schedule.
// An output that cannot be written in place gets a tensor and a copy of its own.
Result<MemoryPlan> PlanMemory(Graph& graph, bool drop_copies, Schedule& schedule);

}  // namespace kernsmith
