// ATTENTION and ROTARY_EMBEDDING.

#include <algorithm>
#include <cmath>

#include "src/operators/attention/rotary.h"
#include "src/operators/attention/spelling.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

Status ExpectOnlyFloats(const CheckContext& node, size_t inputs) {
  for (size_t i = 0; i < inputs; ++i) {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(i), {DataType::kFloat32}, "an input"));
  }
  return node.ExpectOutputsLike();
}

// Its inputs are the query, the keys, the values, an optional mask, and the numbers of each view.
// The attribute `views` has each one's AttentionPart and ViewKind.
class AttentionOperator final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    std::vector<int64_t> views;
    node.Read("views", views);
    node.Read("scale", spelling_.scale);
    node.Read("keys_transposed", spelling_.keys_transposed);
    node.Read("values_transposed", spelling_.values_transposed);
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(3, 1 + views.size() / 2));
    spelling_.has_mask = node.has_input(AttentionProblem::kMask);
    for (size_t i = 0; i < views.size(); i += 2) {
      if (i + 1 == views.size() || !node.has_input(kFirstView + i / 2) || views[i] < 0 ||
          views[i] > static_cast<int64_t>(AttentionPart::kWeights) || views[i + 1] < 0 ||
          views[i + 1] > static_cast<int64_t>(ViewKind::kRepeat)) {
        return InvalidArgument("its view ", i / 2, " is incomplete, or of an unknown kind");
      }
      KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(kFirstView + i / 2, "views"));
      spelling_.views.push_back(
          {static_cast<AttentionPart>(views[i]), static_cast<ViewKind>(views[i + 1])});
    }
    return ExpectOnlyFloats(node, spelling_.has_mask ? 4 : 3);
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(ResolvedAttention resolved, Resolve(node));
    return node.SetOutputShape(std::move(resolved.output));
  }

  StepResult Plan(const KernelContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const ResolvedAttention resolved, Resolve(node));
    return PlanAttention(resolved.problem, node.choice());
  }

 private:
  static constexpr size_t kFirstView = 4;

  Result<ResolvedAttention> Resolve(const NodeView& node) const {
    AttentionSpelling spelling = spelling_;
    for (size_t i = 0; i < kFirstView; ++i) {
      if (node.has_input(i)) spelling.inputs[i] = node.input(i).shape;
    }
    for (size_t i = 0; i < spelling.views.size(); ++i) {
      spelling.views[i].numbers = node.Integers(kFirstView + i);
    }
    return ResolveAttention(spelling);
  }

  AttentionSpelling spelling_;  // Without the shapes and the views' numbers.
};

class RotaryEmbedding final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(3));
    node.Read("shape", required_sizes_);
    return ExpectOnlyFloats(node, 3);
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& shape = node.input().shape;
    const auto allows = [](int64_t required, size_t size) {
      return required == -1 || std::cmp_equal(required, size);
    };
    if (!required_sizes_.empty() && !std::ranges::equal(required_sizes_, shape, allows)) {
      return InvalidArgument("the model's slices were not written for an input of shape ", shape);
    }
    KERNSMITH_RETURN_IF_ERROR(CheckRotaryShapes(shape, node.input(1).shape, node.input(2).shape));
    return node.SetOutputShape(shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanRotary(node.input().shape, node.input(1).shape, node.choice());
  }

 private:
  std::vector<int64_t> required_sizes_;  // -1 allows any.
};

}  // namespace

std::unique_ptr<Operator> MakeAttention() { return std::make_unique<AttentionOperator>(); }
std::unique_ptr<Operator> MakeRotaryEmbedding() { return std::make_unique<RotaryEmbedding>(); }

}  // namespace kernsmith
