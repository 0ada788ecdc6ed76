// SELECT_V2, and SELECT, whose operands do not broadcast.

#include "src/operators/elementwise/logic.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

class SelectV2 : public FormulaOperator {
 public:
  SelectV2() : FormulaOperator(3) {}

  Term Define(std::span<const Term> inputs, const TensorFormat& output) const override {
    return Choose(inputs[0], inputs[1], inputs[2], output);
  }
};

// Its condition has the shape of the values, or is one bool, or one for each index of their first
// axis.
class Select final : public SelectV2 {
 public:
  Status InferShapes(ShapeContext& node) const override {
    const Shape &condition = node.input(0).shape, &shape = node.input(1).shape;
    const bool all_single = node.input(0).elements() == 1 && node.input(1).elements() == 1 &&
                            node.input(2).elements() == 1;
    const bool suits =
        condition == shape || condition.empty() || (!shape.empty() && condition == Shape{shape[0]});
    if (!all_single && (!suits || node.input(2).shape != shape)) {
      return InvalidArgument("a condition of shape ", condition, " cannot choose between ", shape,
                             " and ", node.input(2).shape);
    }
    return node.SetOutputShape(shape);
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.is_batched(1) && node.is_batched(2) &&
           (node.is_batched(0) || node.input(0).shape.empty());
  }

  Shape InputShape(const NodeView& node, size_t i) const override {
    Shape shape = node.input(i).shape;
    shape.resize(node.output().shape.size(), 1);
    return shape;
  }
};

}  // namespace

std::unique_ptr<Operator> MakeSelect() { return std::make_unique<Select>(); }
std::unique_ptr<Operator> MakeSelectV2() { return std::make_unique<SelectV2>(); }

}  // namespace kernsmith
