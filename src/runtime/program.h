// A graph made ready to run: packed, fused and planned.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "kernsmith/model.h"
#include "src/runtime/memory_plan.h"
#include "src/runtime/prepare.h"
#include "src/runtime/schedule.h"

namespace kernsmith {

struct CompileOptions {
  // It is an error if no layer takes `choice.forced`.
  KernelChoice choice;
  LayerKernels tuned;
  size_t batch = 0;    // 0 keeps the model's.
  size_t workers = 1;  // The threads to plan for. Any number can run the result.
  // Runs every operator as a step of its own, so that each one's output can be observed.
  bool keep_operators = false;
};

// Immutable; instances share it.
struct Program {
  std::vector<TensorInfo> inputs, outputs;
  Schedule schedule;
  MemoryPlan memory;
  size_t scratch_bytes = 0;  // For each worker; a whole number of cache lines.
  // With keep_operators: how each tensor is stored. They point to nothing.
  std::vector<Tensor> tensors;
};

Result<std::shared_ptr<const Program>> Compile(Graph graph, const CompileOptions& options);

}  // namespace kernsmith
