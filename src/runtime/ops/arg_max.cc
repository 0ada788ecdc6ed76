// ARG_MAX and ARG_MIN.

#include "src/operators/reduce/arg_max.h"

#include "src/runtime/ops/row_operator.h"

namespace kernsmith {
namespace {

class ArgExtremeOperator final : public Operator {
 public:
  explicit ArgExtremeOperator(Extreme extreme) : extreme_(extreme) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "axis"));
    if (IsNarrowFloat(node.input())) return node.LowerToFloat32();
    return CheckArgExtreme(node.input().format.type, node.output().format.type);
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, node.Axis(1, node.input().shape.size()));
    return node.SetOutputShape(ArgExtremeShape(node.input().shape, axis));
  }

  StepResult Plan(const KernelContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, node.Axis(1, node.input().shape.size()));
    return PlanArgExtreme(extreme_, node.input().shape, axis, node.input().format.type,
                          node.output().format.type, node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    if (!node.OnlyBatched()) return false;
    const Result<size_t> axis = node.Axis(1, node.input().shape.size());
    return axis.ok() && *axis != 0;
  }

 private:
  Extreme extreme_;
};

}  // namespace

std::unique_ptr<Operator> MakeArgMax() {
  return std::make_unique<ArgExtremeOperator>(Extreme::kLargest);
}
std::unique_ptr<Operator> MakeArgMin() {
  return std::make_unique<ArgExtremeOperator>(Extreme::kSmallest);
}

}  // namespace kernsmith
