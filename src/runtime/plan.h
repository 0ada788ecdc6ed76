// A plan is a segment at certain shapes: its steps, fused, and a place for each tensor.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "src/runtime/control_flow.h"
#include "src/runtime/memory_plan.h"
#include "src/runtime/program.h"
#include "src/runtime/schedule.h"

namespace kernsmith {

// Items that run together: where one run of the model has `from` along a first axis, the plan has
// `to`. Nothing changes if they are equal.
struct JoinedBatch {
  size_t from = 1;
  size_t to = 1;

  bool operator==(const JoinedBatch&) const = default;
};

// Immutable. It refers to its segment.
struct Plan {
  // What it was made for.
  std::vector<Shape> input_shapes;
  JoinedBatch batch;

  Schedule schedule;
  MemoryPlan memory;
  size_t scratch_bytes = 0;    // For each worker.
  size_t most_operands = 0;    // Of any step.
  std::vector<Buffer> values;  // What planning computed, and copies of the inputs that it read.

  bool Suits(const Segment& segment, std::span<const Value> inputs, JoinedBatch joined) const;
};

// An input needs data only if the segment plans with it. A batch is refused unless every node keeps
// its items apart; its inputs are those whose first axis has the size `batch.from`.
Result<std::shared_ptr<const Plan>> PlanSegment(const Segment& segment,
                                                std::span<const Value> inputs, JoinedBatch batch,
                                                const CompileOptions& options);

}  // namespace kernsmith
