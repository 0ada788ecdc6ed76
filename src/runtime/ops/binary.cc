// The elementwise operators with two inputs, which broadcast.

#include <utility>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/operators/elementwise/broadcast_binary.h"
#include "src/runtime/node_context.h"
#include "src/runtime/ops/index_arithmetic.h"

namespace kernsmith {
namespace {

class SameShapeStep final : public ElementwiseStep {
 public:
  SameShapeStep(const PreparedBinary& operation, size_t elements)
      : ElementwiseStep(2, elements, ElementSize(operation.type())), operation_(operation) {}

  void RunElements(size_t count, const void* a, const void* b, void* output) const override {
    operation_.Run(count, a, b, output);
  }
  const KernelInfo* kernel() const override { return &operation_.kernel(); }

 private:
  PreparedBinary operation_;
};

class BroadcastStep final : public Step {
 public:
  explicit BroadcastStep(BroadcastBinary operation) : operation_(std::move(operation)) {}

  void Run(const StepArgs& args) const override {
    operation_.Run(args.inputs[0], args.inputs[1], args.outputs[0], args.executor);
  }
  const KernelInfo* kernel() const override { return &operation_.kernel(); }

 private:
  BroadcastBinary operation_;
};

StepResult PrepareBinary(NodeContext& node, BinaryOp op) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
  const Tensor &a = node.input(0), &b = node.input(1);
  if (!a.channel_scales.empty() || !b.channel_scales.empty()) {
    return Unsupported("an input has a scale for each channel");
  }
  if (a.elements() == 0 || b.elements() == 0) return Unsupported("an input is empty");
  KERNSMITH_ASSIGN_OR_RETURN(const Shape shape, BroadcastShapes(a.shape, b.shape));
  KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(shape));
  if (IsIndexArithmetic(node, op)) return PrepareIndexArithmetic(node, op);

  const FloatRange range = ActivationRange(node.options().activation);
  BinaryParams params = {a.format, b.format, node.output().format, range.min, range.max};
  if (op == BinaryOp::kMinimum || op == BinaryOp::kMaximum) {
    // TensorFlow Lite compares the codes, whatever the tensors say that they mean.
    params.output = node.RawOutputFormat();
    for (TensorFormat* input : {&params.a, &params.b}) {
      *input = {input->type, params.output.scale, params.output.zero_point};
    }
  }

  const size_t elements = node.output().elements();
  if (a.elements() == elements && b.elements() == elements) {
    KERNSMITH_ASSIGN_OR_RETURN(const PreparedBinary operation,
                               PreparedBinary::Create(op, params, node.choice()));
    return MakeStep<SameShapeStep>(operation, elements);
  }
  KERNSMITH_ASSIGN_OR_RETURN(BroadcastBinary operation,
                             BroadcastBinary::Create(op, params, a.shape, b.shape, node.choice()));
  return MakeStep<BroadcastStep>(std::move(operation));
}

}  // namespace

StepResult PrepareAdd(NodeContext& node) { return PrepareBinary(node, BinaryOp::kAdd); }
StepResult PrepareSub(NodeContext& node) { return PrepareBinary(node, BinaryOp::kSubtract); }
StepResult PrepareMul(NodeContext& node) { return PrepareBinary(node, BinaryOp::kMultiply); }
StepResult PrepareDiv(NodeContext& node) { return PrepareBinary(node, BinaryOp::kDivide); }
StepResult PrepareMinimum(NodeContext& node) { return PrepareBinary(node, BinaryOp::kMinimum); }
StepResult PrepareMaximum(NodeContext& node) { return PrepareBinary(node, BinaryOp::kMaximum); }
StepResult PreparePrelu(NodeContext& node) { return PrepareBinary(node, BinaryOp::kPrelu); }
StepResult PrepareSquaredDifference(NodeContext& node) {
  return PrepareBinary(node, BinaryOp::kSquaredDifference);
}

}  // namespace kernsmith
