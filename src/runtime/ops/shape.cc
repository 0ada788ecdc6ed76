// SHAPE, RANK and BROADCAST_ARGS. Planning computes them, and whatever follows from them alone.

#include <utility>

#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

// Its output is a few sizes.
class SizeOperator : public Operator {
 public:
  StepResult Plan(const KernelContext& node) const final {
    return PlanWriter(
        [sizes = *Sizes(node), type = node.output().format.type](const StepArgs& args) {
          for (size_t i = 0; i < sizes.size(); ++i) WriteInteger(args.output(), type, i, sizes[i]);
        });
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const Shape sizes, Sizes(node));
    return node.SetOutputShape(Shape{sizes.size()});
  }

 protected:
  virtual Result<Shape> Sizes(const NodeView& node) const = 0;

  static Status ExpectIntegerOutput(const CheckContext& node) {
    return CheckContext::ExpectType(node.output(), {DataType::kInt32, DataType::kInt64},
                                    "its output");
  }
};

class ShapeOf : public SizeOperator {
  Status Check(CheckContext& node) final {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    node.ReadOnlyShape(0);
    return ExpectIntegerOutput(node);
  }

  Result<Shape> Sizes(const NodeView& node) const override { return node.input().shape; }
};

class Rank final : public ShapeOf {
  Status InferShapes(ShapeContext& node) const override { return node.SetOutputShape(Shape{}); }

  Result<Shape> Sizes(const NodeView& node) const override {
    return Shape{node.input().shape.size()};
  }
};

// The shape that two shapes broadcast to.
class BroadcastArgs final : public SizeOperator {
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(0, "first shape"));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "second shape"));
    return ExpectIntegerOutput(node);
  }

  Result<Shape> Sizes(const NodeView& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const Shape first, ReadSizes(node, 0, "first shape"));
    KERNSMITH_ASSIGN_OR_RETURN(const Shape second, ReadSizes(node, 1, "second shape"));
    return BroadcastShapes(first, second);
  }
};

}  // namespace

std::unique_ptr<Operator> MakeShape() { return std::make_unique<ShapeOf>(); }
std::unique_ptr<Operator> MakeRank() { return std::make_unique<Rank>(); }
std::unique_ptr<Operator> MakeBroadcastArgs() { return std::make_unique<BroadcastArgs>(); }

}  // namespace kernsmith
