// Operators that run other graphs. They have no step: the shapes of their outputs are known only
// once they have run, so each is a segment of its own.
#pragma once

#include <span>
#include <string_view>

#include "src/runtime/operator.h"

namespace kernsmith {

// A tensor while a model runs.
struct Value {
  const Shape* shape = nullptr;
  const void* data = nullptr;
};

class ControlContext {
 public:
  virtual std::span<const Value> inputs() const = 0;
  // Runs the graph that is this attribute. Its results last until the next call.
  virtual Result<std::span<const Value>> Call(std::string_view graph,
                                              std::span<const Value> arguments) = 0;
  // Makes these the node's outputs, and returns them as they are now kept.
  virtual Result<std::span<const Value>> SetOutputs(std::span<const Value> values) = 0;

 protected:
  ~ControlContext() = default;
};

class ControlFlow : public Operator {
 public:
  virtual Status Run(ControlContext& context) const = 0;

  const ControlFlow* AsControlFlow() const final { return this; }
  Status InferShapes(ShapeContext& /*node*/) const final { return HasNoPlan(); }
  StepResult Plan(const KernelContext& /*node*/) const final { return HasNoPlan(); }

 private:
  static Status HasNoPlan() { return Unsupported("only running it tells its shapes"); }
};

}  // namespace kernsmith
