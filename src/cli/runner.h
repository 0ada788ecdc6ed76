// A model with buffers of its own, for running and timing.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "src/api/load.h"

namespace kernsmith::cli {

// A node, as runs have shown it. In a loop, its operations and its seconds are those of all turns.
struct NodeProfile : PlannedNode {
  bool joins_previous = false;  // It is part of the same step.
  double seconds = 0;
};

class Runner {
 public:
  // An empty signature is the main graph.
  static Result<Runner> Create(const LoadedNetwork& loaded, const CompileOptions& options,
                               Executor* executor, std::string_view signature = {});

  Instance& instance() { return *instance_; }
  const SignatureInfo& info() const { return instance_->entries()[entry_]; }
  std::vector<PlannedNode> PlannedNodes() const { return instance_->PlannedNodes(entry_); }

  // The inputs' contents are then undefined.
  Status Resize(std::span<const Shape> shapes);
  OutputBuffer input(size_t i) { return {buffers_[i].data(), info().inputs[i].bytes}; }
  InputBuffer output(size_t i) const {
    return outputs_.empty() ? instance_->result(i) : outputs_[i];
  }

  // Seeded: floats from -1 to 1, codes over their whole range, and 0 or 1 for what may be an index.
  void RandomizeInputs();
  // Makes each output that has the name and the size of an input, such as a cache, that input.
  void UpdateInPlace();

  Status Run() { return instance_->Run(entry_, inputs_, outputs_); }
  // Each warms up, then runs for about `seconds` and at least once.
  Result<std::vector<double>> TimeRuns(double seconds);        // Every run's seconds, sorted.
  Result<std::vector<NodeProfile>> TimeNodes(double seconds);  // With each node's median.

 private:
  Runner(std::unique_ptr<Instance> instance, size_t entry)
      : instance_(std::move(instance)), entry_(entry) {}

  Status Allocate();
  Status WarmUp(double seconds);

  std::unique_ptr<Instance> instance_;
  size_t entry_;
  std::vector<Buffer> buffers_;  // The inputs', then the outputs'.
  std::vector<InputBuffer> inputs_;
  std::vector<OutputBuffer> outputs_;  // None if a shape varies.
};

}  // namespace kernsmith::cli
