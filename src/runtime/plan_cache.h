// The plans that a segment has lately run with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "src/runtime/plan.h"

namespace kernsmith {

// It keeps 8 plans at least. Small ones it keeps by the hundred, since a loop that grows a tensor
// meets a new shape in each turn, and all of them again in the next run.
class PlanCache {
 public:
  // Makes one that suits the current one. It plans only if it has none.
  Status Find(const Segment& segment, std::span<const Value> inputs, JoinedBatch batch,
              const CompileOptions& options);
  const std::shared_ptr<const Plan>& current() const { return entries_[current_].plan; }
  // Makes this the only one.
  void Reset(std::shared_ptr<const Plan> plan);

 private:
  struct Entry {
    std::shared_ptr<const Plan> plan;
    uint64_t key = 0;  // A hash of the plan's inputs, or 0 if they are not known.
    uint64_t last_use = 0;
  };

  std::vector<Entry> entries_;
  size_t current_ = 0;
  uint64_t uses_ = 0;
  size_t bytes_ = 0;
};

}  // namespace kernsmith
