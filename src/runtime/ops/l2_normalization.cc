// L2_NORMALIZATION.

#include "src/operators/reduce/norm.h"
#include "src/runtime/ops/row_operator.h"

namespace kernsmith {
namespace {

class L2Normalization final : public RowOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    Activation activation = Activation::kNone;
    node.Read("activation", activation);
    if (activation != Activation::kNone) return Unsupported("it takes no fused activation");
    if (IsNarrowFloat(node.input())) return node.LowerToFloat32();
    return CheckL2Normalization(node.input().format, node.output().format);
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanL2Normalization(node.input().shape, node.input().format, node.output().format,
                               node.choice());
  }
};

}  // namespace

std::unique_ptr<Operator> MakeL2Normalization() { return std::make_unique<L2Normalization>(); }

}  // namespace kernsmith
