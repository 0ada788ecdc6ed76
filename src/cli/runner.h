// A model with buffers of its own, for running and timing.
#pragma once

#include <cstddef>
#include <vector>

#include "src/base/buffer.h"
#include "src/runtime/instance.h"

namespace kernsmith::cli {

class Runner {
 public:
  static Result<Runner> Create(Graph graph, const CompileOptions& options, Executor* executor);

  const Program& program() const { return *instance_.program(); }
  size_t arena_bytes() const { return instance_.arena_bytes(); }
  OutputBuffer input(size_t i) { return {inputs_[i].data(), inputs_[i].size()}; }
  InputBuffer output(size_t i) const { return {outputs_[i].data(), outputs_[i].size()}; }

  // Seeded: floats from -1 to 1, and any other type's bytes over their whole range.
  void RandomizeInputs();

  void Run() { instance_.Run(); }
  // Each warms up, then runs for about `seconds` and at least once.
  std::vector<double> TimeRuns(double seconds);    // Every run's seconds, sorted.
  std::vector<double> TimeLayers(double seconds);  // Every layer's median seconds.

 private:
  explicit Runner(Instance instance) : instance_(std::move(instance)) {}

  void WarmUp(double seconds);

  Instance instance_;
  std::vector<Buffer> inputs_, outputs_;
};

}  // namespace kernsmith::cli
