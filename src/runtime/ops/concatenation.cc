// CONCATENATION, which may requantize its inputs, and PACK.

#include "src/operators/movement/concatenation.h"

#include <algorithm>

#include "src/base/quantization.h"
#include "src/operators/base/shapes.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

class Concatenation final : public Operator {
 public:
  explicit Concatenation(bool adds_axis) : adds_axis_(adds_axis) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectManyInputs());
    node.Read("axis", axis_);
    node.Read("activation", activation_);
    for (size_t i = 0; i < node.input_count(); ++i)
      KERNSMITH_RETURN_IF_ERROR(node.ExpectOutputsLike(i));
    return {};
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, JoinedAxis(node));
    return node.SetOutputShape(ConcatenatedShape(Parts(node, axis), axis));
  }

  StepResult Plan(const KernelContext& node) const override {
    const size_t axis = *JoinedAxis(node);
    return PlanConcatenation(Parts(node, axis), axis, node.output().format, activation_,
                             node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    for (size_t i = 0; i < node.input_count(); ++i) {
      if (!node.is_batched(i)) return false;
    }
    return *JoinedAxis(node) != 0;
  }

 private:
  Result<size_t> JoinedAxis(const NodeView& node) const {
    return ResolveAxis(axis_, node.input().shape.size() + (adds_axis_ ? 1 : 0));
  }

  std::vector<ConcatenationPart> Parts(const NodeView& node, size_t axis) const {
    std::vector<ConcatenationPart> parts(node.input_count());
    for (size_t i = 0; i < parts.size(); ++i) {
      Shape& shape = (parts[i] = {node.input(i).shape, node.input(i).format}).shape;
      if (adds_axis_)
        shape.insert(shape.begin() + static_cast<ptrdiff_t>(std::min(axis, shape.size())), 1);
    }
    return parts;
  }

  bool adds_axis_;
  int64_t axis_ = 0;
  Activation activation_ = Activation::kNone;
};

}  // namespace

std::unique_ptr<Operator> MakeConcatenation() { return std::make_unique<Concatenation>(false); }
std::unique_ptr<Operator> MakePack() { return std::make_unique<Concatenation>(true); }

}  // namespace kernsmith
