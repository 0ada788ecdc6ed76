// CUMSUM.

#include "src/operators/reduce/cumulative_sum.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

class Cumsum final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "axis"));
    node.Read("exclusive", exclusive_);
    node.Read("reverse", reverse_);
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOutputsLike());
    if (node.input().format.type == DataType::kFloat16) return node.LowerToFloat32();
    return node.ExpectType(node.input(), {DataType::kFloat32, DataType::kInt32, DataType::kInt64},
                           "its input");
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_RETURN_IF_ERROR(node.Axis(1, node.input().shape.size()).status());
    return node.SetOutputShape(node.input().shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    const Tensor& input = node.input();
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, node.Axis(1, input.shape.size()));
    return PlanCumulativeSum(ViewFromAxis(input.shape, axis), input.format.type, exclusive_,
                             reverse_);
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    if (!node.OnlyBatched()) return false;
    const Result<size_t> axis = node.Axis(1, node.input().shape.size());
    return axis.ok() && *axis != 0;
  }

 private:
  bool exclusive_ = false;
  bool reverse_ = false;
};

}  // namespace

std::unique_ptr<Operator> MakeCumsum() { return std::make_unique<Cumsum>(); }

}  // namespace kernsmith
