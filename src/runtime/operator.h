// The life of every operator: check, infer shapes, pack, plan. The step that it plans then runs.
//
// An operator is a class in ops/, with a function MakeName that returns one, and a row of
// specs/operators.yaml. One object serves one node. Operands and attributes come from untrusted
// files. The runtime puts the node's name before any error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "src/base/errors.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/base/step.h"
#include "src/runtime/graph.h"

namespace kernsmith {

// A node's operands. Every format is valid, as an input's: an output's scale may still be 0.
class NodeView {
 public:
  NodeView(std::vector<Tensor>& tensors, const Node& node) : tensors_(tensors), node_(node) {}

  size_t input_count() const { return node_.inputs.size(); }
  size_t output_count() const { return node_.outputs.size(); }
  bool has_input(size_t i) const { return i < input_count() && node_.inputs[i] != kNoTensor; }
  const Tensor& input(size_t i = 0) const { return tensors_[node_.inputs[i]]; }
  const Tensor& output(size_t i = 0) const { return tensors_[node_.outputs[i]]; }

  // The values of an input that Check passed to PlanWithIntegers.
  std::vector<int64_t> Integers(size_t i) const;
  // The same, as axes of a shape of this rank; or as the one axis that it must hold.
  Result<std::vector<size_t>> Axes(size_t i, size_t rank) const;
  Result<size_t> Axis(size_t i, size_t rank) const;

 protected:
  std::vector<Tensor>& tensors_;
  const Node& node_;
};

// Only constants and variables have shapes to go by, and a computed constant has none yet.
class CheckContext : public NodeView {
 public:
  CheckContext(Graph& graph, Node& node);

  // Call this first. The first `required` inputs must be present; `optional` more may follow.
  Status ExpectOperands(size_t required, size_t optional = 0, size_t outputs = 1) const;
  // The same for one input or more, all present.
  Status ExpectManyInputs(size_t outputs = 1) const;
  // `what` names the tensor in the message, as in "its input".
  static Status ExpectType(const Tensor& tensor, std::initializer_list<DataType> types,
                           const char* what);
  // For operators that move elements: every output has the type of this input.
  Status ExpectOutputsLike(size_t i = 0) const;

  // An absent attribute leaves the value as it is. One of another type, or that the operator never
  // reads, is refused after Check.
  void Read(std::string_view name, bool& value);
  void Read(std::string_view name, int64_t& value);
  void Read(std::string_view name, float& value);
  void Read(std::string_view name, std::vector<int64_t>& value);
  void Read(std::string_view name, std::vector<double>& value);
  void Read(std::string_view name, Padding& value);
  void Read(std::string_view name, Activation& value);
  void Read(std::string_view name, GraphHandle& value);
  // For windows, strides and the like: from 1 to 2^31 - 1.
  void ReadSize(std::string_view name, size_t& value);

  // By default a step reads each input as it runs; these say otherwise. See InputUse. If an input
  // that a plan needs is computed at run time, the node is planned again whenever it changes.
  Status PlanWithIntegers(size_t i, const char* what);  // A short int32 or int64 tensor.
  void PlanWith(size_t i) { uses_[i] = InputUse::kPlan; }
  Status TakeForPacking(size_t i, const char* what);  // It must be constant.
  void ReadOnlyShape(size_t i) { uses_[i] = InputUse::kShape; }
  // An input with channel scales or sub-byte elements is refused, unless it is packed or allowed.
  void AllowWeightFormat(size_t i) { allowed_[i] = true; }

  // Lowering: if Check emits any nodes, they take this one's place, and are checked in their turn.
  // They must write all of its outputs. Adding a tensor invalidates references to tensors.
  const std::vector<TensorId>& input_ids() const { return node_.inputs; }
  const std::vector<TensorId>& output_ids() const { return node_.outputs; }
  TensorId AddResult(const TensorFormat& format) { return graph_.AddResult(format); }
  TensorId AddIntegers(const std::vector<int32_t>& values);  // A constant vector.
  TensorId AddFloat(float value);                            // A constant scalar.
  void Emit(std::string_view op, std::vector<TensorId> inputs, std::vector<TensorId> outputs,
            Attributes attributes = {});
  // Emits the node itself with float32 in place of each float16, bfloat16 or quantized operand, and
  // conversions round it.
  Status LowerToFloat32();
  // Emits the nodes of a graph whose inputs and outputs are this node's.
  Status Inline(const GraphHandle& body);

 private:
  friend Status AppendNode(Graph& graph, Node node, size_t depth);

  template <class Stored>
  const Stored* Take(std::string_view name);
  Status Finish() const;

  Graph& graph_;
  std::vector<InputUse>& uses_;
  std::vector<bool> allowed_;
  std::vector<bool> attributes_read_;
  Status attribute_failure_;
  std::vector<Node> emitted_;
};

// Checks a node, and appends it or what it is lowered to.
Status AppendNode(Graph& graph, Node node, size_t depth = 0);

class ShapeContext : public NodeView {
 public:
  ShapeContext(std::vector<Tensor>& tensors, const Node& node, size_t max_bytes)
      : NodeView(tensors, node), max_bytes_(max_bytes) {}

  // Refuses a shape that is past the limits. A failure passes through.
  Status SetOutputShape(Result<Shape> shape, size_t i = 0);

 private:
  size_t max_bytes_;
};

// For packing and planning.
class KernelContext : public NodeView {
 public:
  KernelContext(std::vector<Tensor>& tensors, const Node& node, const KernelChoice& choice)
      : NodeView(tensors, node), choice_(choice) {
    if (node.forced_kernel != nullptr) choice_.forced = node.forced_kernel;
  }

  const KernelChoice& choice() const { return choice_; }

 private:
  KernelChoice choice_;
};

// The shapes are those of one item.
class BatchContext : public NodeView {
 public:
  BatchContext(std::vector<Tensor>& tensors, const Node& node, const std::vector<bool>& batched)
      : NodeView(tensors, node), batched_(batched) {}

  // Whether each item has its own, or else all share one. The runtime asks only if some input is.
  bool is_batched(size_t i) const { return has_input(i) && batched_[node_.inputs[i]]; }
  bool OnlyBatched(size_t i = 0) const;
  // Whether the inputs broadcast to output 0 without spreading a first axis over the items.
  bool BroadcastsApart() const;

 private:
  const std::vector<bool>& batched_;
};

class ControlFlow;

class Operator {
 public:
  virtual ~Operator() = default;

  // Reads the attributes, and accepts or refuses the operands' number and formats. It is quick, and
  // allocates nothing in proportion to a tensor.
  virtual Status Check(CheckContext& node) = 0;

  // Accepts or refuses the inputs' shapes, and sets that of every output. It may run before Pack.
  virtual Status InferShapes(ShapeContext& node) const = 0;

  // Turns the constants that Check took into what the kernels read, once, for every input size. The
  // other inputs have their typical shapes, which may guide the choice of a tile; but those can be
  // wrong even in rank. Nodes that are alike and take the same constants share one packed operator.
  virtual Status Pack(const KernelContext& /*node*/) { return {}; }

  // For shapes that InferShapes has accepted and set. The step may refer to this object, and to the
  // values of inputs that it plans with. Several threads may plan at once.
  virtual StepResult Plan(const KernelContext& node) const = 0;

  // Whether Plan keeps the items of a batch apart, if they are joined along the first axis of each
  // batched input and of every output, and nothing else changes. If not, they run one by one.
  virtual bool KeepsItemsApart(const BatchContext& /*node*/) const { return false; }

  virtual const ControlFlow* AsControlFlow() const { return nullptr; }
};

// Its inputs broadcast, and each output element depends only on theirs at the same place.
class ElementwiseOperator : public Operator {
 public:
  Status InferShapes(ShapeContext& node) const override;
  bool KeepsItemsApart(const BatchContext& node) const override { return node.BroadcastsApart(); }
};

// Its Check always emits other nodes.
class LoweredOperator : public Operator {
 public:
  Status InferShapes(ShapeContext& /*node*/) const final { return NotLowered(); }
  StepResult Plan(const KernelContext& /*node*/) const final { return NotLowered(); }

 private:
  static Status NotLowered() { return Unsupported("it was not lowered onto other operators"); }
};

// Runs InferShapes, after refusing empty inputs unless the operator takes them.
Status InferNodeShapes(std::vector<Tensor>& tensors, const Node& node, size_t max_bytes);

}  // namespace kernsmith
