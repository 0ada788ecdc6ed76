// SOFTMAX and LOG_SOFTMAX.

#include "src/operators/reduce/softmax.h"

#include "src/runtime/ops/row_operator.h"

namespace kernsmith {
namespace {

class Softmax final : public RowOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    node.Read("beta", beta_);
    if (IsNarrowFloat(node.input())) return node.LowerToFloat32();
    return CheckSoftmax(beta_, node.input().format, node.output().format);
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanSoftmax(node.input().shape, beta_, node.input().format, node.output().format,
                       node.choice());
  }

 private:
  float beta_ = 1;
};

class LogSoftmax final : public RowOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    if (IsNarrowFloat(node.input())) return node.LowerToFloat32();
    return CheckLogSoftmax(node.input().format, node.output().format);
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanLogSoftmax(node.input().shape, node.input().format, node.output().format,
                          node.choice());
  }
};

}  // namespace

std::unique_ptr<Operator> MakeSoftmax() { return std::make_unique<Softmax>(); }
std::unique_ptr<Operator> MakeLogSoftmax() { return std::make_unique<LogSoftmax>(); }

}  // namespace kernsmith
