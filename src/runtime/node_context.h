// What an operator sees while it is prepared.
//
// PrepareNAME checks its operands and options, which come from an untrusted file, sets each
// output's shape and returns a step. The runtime puts the operator's name before any error, checks
// the shapes against the model's, and runs at load a step whose inputs are all constant.
//
// It can rely on this: every format is valid, as an input's; no tensor is empty, but for integer
// constants; and all 8-bit operands have one type, except around convolutions and QUANTIZE.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernsmith/status.h"
#include "src/configs/kernel_choice.h"
#include "src/runtime/graph.h"
#include "src/runtime/step.h"

namespace kernsmith {

// The model's batch size and the caller's. Both are 0 unless they differ.
struct BatchChange {
  size_t from = 0;
  size_t to = 0;
};

class NodeContext {
 public:
  NodeContext(Graph& graph, const Node& node, const KernelChoice& choice, BatchChange batch = {});

  const NodeOptions& options() const { return node_.options; }
  const KernelChoice& choice() const { return choice_; }
  BatchChange batch() const { return batch_; }

  // Call this first. The first `required` inputs must be present; `optional` more may follow.
  Status ExpectOperands(size_t required, size_t optional = 0, size_t outputs = 1) const;

  size_t input_count() const { return node_.inputs.size(); }
  size_t output_count() const { return node_.outputs.size(); }
  bool has_input(size_t i) const { return i < input_count() && node_.inputs[i] != kNoTensor; }
  const Tensor& input(size_t i) const { return graph_.tensors[node_.inputs[i]]; }
  // Until it is set, the output's shape is the model's word for it: do not rely on it.
  const Tensor& output(size_t i = 0) const { return graph_.tensors[node_.outputs[i]]; }

  // For operators that work on raw codes. Their tensors need no scale, unless they clamp.
  TensorFormat RawOutputFormat() const;

  // The elements of a constant input, which the step will not be given: the pointer is good only
  // during preparation. `what` names the input if it is not constant.
  Result<const void*> TakeConstant(size_t i, const char* what);
  // The same for a short int32 or int64 constant, such as axes or paddings.
  Result<std::vector<int64_t>> TakeIntegers(size_t i, const char* what);
  // Says that the step reads nothing of this input.
  void IgnoreInput(size_t i) { taken_[i] = true; }
  bool is_taken(size_t i) const { return taken_[i]; }

  // Refuses a shape that is empty, past the limits or at odds with the model's. Call it before
  // doing work or allocating in proportion to the shape.
  Status SetOutputShape(const Shape& shape, size_t i = 0);

 private:
  Graph& graph_;
  const Node& node_;
  const KernelChoice& choice_;
  BatchChange batch_;
  std::vector<bool> taken_;
};

// An axis from -rank to rank - 1, as one from 0.
Result<size_t> ResolveAxis(int64_t axis, size_t rank);

// Refuses a shape that is empty or past the limits.
Status CheckTensorSize(const Shape& shape, DataType type);

using PrepareFunction = StepResult(NodeContext& node);

#define OPERATOR(name, ...) PrepareFunction Prepare##name;
#include "src/runtime/ops/operators.inc"
#undef OPERATOR

}  // namespace kernsmith
