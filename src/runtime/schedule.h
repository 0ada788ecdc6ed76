// The steps of a segment in order, as fusion and the memory plan see them.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "src/operators/base/step.h"
#include "src/runtime/graph.h"

namespace kernsmith {

// A node that is left to run, for reports.
struct PlannedNode {
  const Node* node = nullptr;
  Shape shape;  // Of its first output.
  const KernelInfo* kernel = nullptr;
  double operations = 0;
};

struct ScheduledStep {
  std::unique_ptr<const Step> step;
  std::vector<TensorId> inputs;  // kNoTensor for those that the step is not given.
  std::vector<TensorId> outputs;
  // The nodes whose work it does.
  size_t first_node = 0;
  size_t node_count = 0;
};

struct Schedule {
  std::vector<Tensor> tensors;  // The segment's, at their true shapes.
  std::vector<TensorId> inputs, outputs;
  std::vector<ScheduledStep> steps;
  std::vector<PlannedNode> nodes;
};

// How many times each tensor is a step's input or the schedule's output.
inline std::vector<uint32_t> CountUses(const Schedule& schedule) {
  std::vector<uint32_t> uses(schedule.tensors.size());
  for (const TensorId id : schedule.outputs) ++uses[id];
  for (const ScheduledStep& scheduled : schedule.steps) {
    for (const TensorId id : scheduled.inputs) {
      if (id != kNoTensor) ++uses[id];
    }
  }
  return uses;
}

}  // namespace kernsmith
