// TRANSPOSE and REVERSE_V2: the same elements, with their axes in another order or direction.

#include <algorithm>

#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

class Transpose final : public ViewOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "permutation"));
    return node.ExpectOutputsLike();
  }

  Result<Viewed> Look(const NodeView& node) const override {
    const Shape& shape = node.input().shape;
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<size_t> order, node.Axes(1, shape.size()));
    return AsItIs(TransposedView(shape, order));
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.Integers(1).front() == 0;
  }
};

class ReverseV2 final : public ViewOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "axes"));
    return node.ExpectOutputsLike();
  }

  Result<Viewed> Look(const NodeView& node) const override {
    const Shape& shape = node.input().shape;
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<size_t> axes, node.Axes(1, shape.size()));
    View view = WholeView(shape);
    for (const size_t axis : axes) {
      if (std::ranges::count(axes, axis) > 1)
        return InvalidArgument("it lists axis ", axis, " twice");
      view = Narrowed(std::move(view), axis, {shape[axis] - 1, shape[axis], -1});
    }
    return AsItIs(view);
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return std::ranges::count(*node.Axes(1, node.input().shape.size()), 0) == 0;
  }
};

}  // namespace

std::unique_ptr<Operator> MakeTranspose() { return std::make_unique<Transpose>(); }
std::unique_ptr<Operator> MakeReverseV2() { return std::make_unique<ReverseV2>(); }

}  // namespace kernsmith
