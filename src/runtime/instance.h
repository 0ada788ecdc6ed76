// An instance is a program at certain input shapes, with the memory and the state to run it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "kernsmith/model.h"
#include "src/runtime/binding.h"
#include "src/runtime/machine.h"

namespace kernsmith {

// One thread at a time may use it. Entries count as in Program: 0 is the main graph.
// kernsmith/model.h says what each call does.
class Instance {
 public:
  // A clone starts with the shapes and the plans of `original`.
  static Result<std::unique_ptr<Instance>> Create(std::shared_ptr<const Program> program,
                                                  Executor* executor,
                                                  const Instance* original = nullptr);

  const std::shared_ptr<const Program>& program() const { return program_; }
  Machine& machine() { return machine_; }

  std::span<const SignatureInfo> entries() const { return infos_; }
  // An empty name is the main graph.
  Result<size_t> FindEntry(std::string_view signature) const;
  // The nodes of the entry that are planned already: all, unless shapes depend on values.
  std::vector<PlannedNode> PlannedNodes(size_t entry) const;

  Status Resize(size_t entry, std::span<const Shape> shapes);
  Status Run(size_t entry, std::span<const InputBuffer> inputs,
             std::span<const OutputBuffer> outputs);
  InputBuffer result(size_t output) const {
    return output < results_.size() ? results_[output] : InputBuffer();
  }
  void Reset();

 private:
  Instance(std::shared_ptr<const Program> program, Executor* executor);

  Status Start(const Instance* original);
  Status Adopt(size_t entry, Binding binding);
  Status GrowState(size_t items);
  Status ResetItem(Buffer& state);
  Status SeparateInputs(size_t entry, std::span<const OutputBuffer> outputs);
  Status RunItem(size_t entry, size_t item, std::span<const OutputBuffer> outputs);
  Status Collect(size_t entry, size_t item, size_t port, const Value& value,
                 std::span<const OutputBuffer> outputs);

  std::shared_ptr<const Program> program_;
  Machine machine_;
  std::vector<Binding> bindings_;
  std::vector<SignatureInfo> infos_;
  // The variables of each item of a batch. They are set when first run with, so that an initializer
  // which never ends can be interrupted.
  std::vector<Buffer> states_;
  size_t started_items_ = 0;

  // For the run in progress. They keep their capacity.
  std::vector<InputBuffer> inputs_, results_;
  std::vector<Value> values_;
  std::vector<OutputBuffer> targets_;
  std::vector<Buffer> input_copies_, kept_results_;
  Shape batched_shape_;
};

}  // namespace kernsmith
