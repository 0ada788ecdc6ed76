// A program with the memory to run it.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "kernsmith/executor.h"
#include "src/base/buffer.h"
#include "src/base/load_balancer.h"
#include "src/runtime/program.h"

namespace kernsmith {

// One thread at a time may use an instance. Running allocates nothing.
class Instance {
 public:
  static Result<Instance> Create(std::shared_ptr<const Program> program, Executor* executor);

  const std::shared_ptr<const Program>& program() const { return program_; }
  size_t arena_bytes() const { return memory_.size(); }  // With the threads' scratch.

  // Checks the caller's buffers, which the runs that follow then use.
  Status Bind(std::span<const InputBuffer> inputs, std::span<const OutputBuffer> outputs);

  void Run();
  // Also adds each layer's time to its element of `layer_seconds`.
  void Profile(std::span<double> layer_seconds);
  // Also shows each step's outputs, before the next step overwrites them.
  void Observe(const std::function<void(const ScheduledStep&, void* const* outputs)>& observer);

 private:
  // An entry of `operands_` that is one of the caller's buffers.
  struct Binding {
    size_t operand;
    Place place;
  };
  struct Call {
    const Step* step;
    StepArgs args;
  };

  Instance() = default;

  std::shared_ptr<const Program> program_;
  Buffer memory_;
  std::unique_ptr<LoadBalancer> balancer_;
  std::vector<void*> operands_;  // Each step's inputs, then its outputs.
  std::vector<Binding> bindings_;
  std::vector<Call> calls_;
};

}  // namespace kernsmith
