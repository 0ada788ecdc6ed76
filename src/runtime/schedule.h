// The steps of a graph in order, as the passes that follow preparation see them.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "src/base/buffer.h"
#include "src/runtime/graph.h"
#include "src/runtime/step.h"

namespace kernsmith {

// One of the model's operators that is left to run.
struct LayerInfo {
  size_t index = 0;  // In the model.
  Op op = {};
  Shape shape;  // Of its first output.
  const KernelInfo* kernel = nullptr;
  double operations = 0;
  // What the best kernel depends on: its operator, operand types and shapes, and strides.
  std::string signature;
};

struct ScheduledStep {
  std::unique_ptr<const Step> step;
  std::vector<TensorId> inputs;  // kNoTensor for those that the step is not given.
  std::vector<TensorId> outputs;
  // The layers whose work it does.
  size_t first_layer = 0;
  size_t layer_count = 0;
};

struct Schedule {
  std::vector<ScheduledStep> steps;
  std::vector<LayerInfo> layers;
  std::vector<Buffer> constants;  // Those that steps read, and those that are outputs.
};

}  // namespace kernsmith
