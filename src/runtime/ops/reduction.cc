// SUM, MEAN, REDUCE_PROD, REDUCE_MAX, REDUCE_MIN, REDUCE_ANY and REDUCE_ALL.

#include "src/operators/reduce/reduction.h"

#include <algorithm>

#include "src/runtime/ops/row_operator.h"

namespace kernsmith {
namespace {

class Reduce final : public Operator {
 public:
  explicit Reduce(Reduction reduction, bool is_logical = false)
      : reduction_(reduction), is_logical_(is_logical) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "axes"));
    node.Read("keep_dims", keep_axes_);
    if (is_logical_) {
      KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(), {DataType::kBool}, "its input"));
    }
    if (IsNarrowFloat(node.input())) return node.LowerToFloat32();
    return CheckReduction(reduction_, node.input().format, node.output().format);
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<size_t> axes, Axes(node));
    return node.SetOutputShape(ReducedShape(node.input().shape, axes, keep_axes_));
  }

  StepResult Plan(const KernelContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<size_t> axes, Axes(node));
    return PlanReduction(reduction_, node.input().shape, axes, node.input().format,
                         node.output().format, node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    if (!node.OnlyBatched() || node.input().shape.empty()) return false;
    const Result<std::vector<size_t>> axes = Axes(node);
    return axes.ok() && std::ranges::count(*axes, 0) == 0;
  }

 private:
  // A scalar is its own reduction, whatever axes are listed.
  static Result<std::vector<size_t>> Axes(const NodeView& node) {
    const size_t rank = node.input().shape.size();
    return rank == 0 ? std::vector<size_t>() : node.Axes(1, rank);
  }

  Reduction reduction_;
  bool is_logical_;
  bool keep_axes_ = false;
};

}  // namespace

std::unique_ptr<Operator> MakeSum() { return std::make_unique<Reduce>(Reduction::kSum); }
std::unique_ptr<Operator> MakeMean() { return std::make_unique<Reduce>(Reduction::kMean); }
std::unique_ptr<Operator> MakeReduceProd() { return std::make_unique<Reduce>(Reduction::kProduct); }
std::unique_ptr<Operator> MakeReduceMax() { return std::make_unique<Reduce>(Reduction::kMax); }
std::unique_ptr<Operator> MakeReduceMin() { return std::make_unique<Reduce>(Reduction::kMin); }
std::unique_ptr<Operator> MakeReduceAny() {
  return std::make_unique<Reduce>(Reduction::kMax, /*is_logical=*/true);
}
std::unique_ptr<Operator> MakeReduceAll() {
  return std::make_unique<Reduce>(Reduction::kMin, /*is_logical=*/true);
}

}  // namespace kernsmith
