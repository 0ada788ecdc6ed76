// SLICE and DYNAMIC_UPDATE_SLICE, which read and write a box of a tensor.

#include <algorithm>

#include "src/operators/movement/dynamic_slice.h"
#include "src/operators/movement/moves.h"
#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

Status ExpectBox(const Shape& shape, const Shape& box, const Tensor& starts) {
  if (starts.elements() != shape.size()) {
    return InvalidArgument("it has ", starts.elements(), " starts for shape ", shape);
  }
  if (!std::ranges::equal(box, shape, std::less_equal())) {
    return InvalidArgument("a box of shape ", box, " does not fit in ", shape);
  }
  return {};
}

// A size of -1 takes the rest of its axis.
class Slice final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(3));
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOutputsLike());
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(2, "size"));
    const Tensor& size = node.input(2);
    starts_move_ = !node.input(1).is_constant && size.data != nullptr &&
                   size.elements() <= kMaxRank && std::ranges::count(node.Integers(2), -1) == 0;
    return starts_move_ ? ExpectIndices(node.input(1), "its begin")
                        : node.PlanWithIntegers(1, "begin");
  }

  Status InferShapes(ShapeContext& node) const override {
    if (starts_move_) {
      KERNSMITH_ASSIGN_OR_RETURN(const Shape box, ReadSizes(node, 2, "size"));
      KERNSMITH_RETURN_IF_ERROR(ExpectBox(node.input().shape, box, node.input(1)));
      return node.SetOutputShape(box);
    }
    KERNSMITH_ASSIGN_OR_RETURN(const View view, Look(node));
    return node.SetOutputShape(view.shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    const Tensor &input = node.input(), &output = node.output();
    if (starts_move_) {
      return PlanDynamicSlice(
          {input.shape, output.shape, input.format.type, node.input(1).format.type}, node.choice());
    }
    if (output.shape == input.shape) return PlanCopy(output.bytes());
    KERNSMITH_ASSIGN_OR_RETURN(View view, Look(node));
    if (view.shape != output.shape) view.shape[0] = output.shape[0];  // Items were joined.
    return PlanViews({&view, 1}, input.format.type, node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return !starts_move_ && node.output().shape[0] == node.input().shape[0];
  }

 private:
  static Result<View> Look(const NodeView& node) {
    const Shape& shape = node.input().shape;
    KERNSMITH_ASSIGN_OR_RETURN(const Shape begin, ReadSizes(node, 1, "begin"));
    if (begin.size() != shape.size() || node.input(2).elements() != shape.size()) {
      return InvalidArgument("its begin and size have ", begin.size(), " and ",
                             node.input(2).elements(), " elements, for shape ", shape);
    }
    const std::vector<int64_t> sizes = node.Integers(2);
    View view = WholeView(shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const int64_t rest = static_cast<int64_t>(shape[axis]) - static_cast<int64_t>(begin[axis]);
      const int64_t size = sizes[axis] == -1 ? rest : sizes[axis];
      if (size < 0 || size > rest) {
        return InvalidArgument("a slice of ", sizes[axis], " from index ", begin[axis],
                               " is out of range for an axis of size ", shape[axis]);
      }
      view = Narrowed(std::move(view), axis, {begin[axis], static_cast<size_t>(size)});
    }
    return view;
  }

  // The output's shape does not depend on them, so the step reads them and no new plan is needed.
  bool starts_move_ = false;
};

class DynamicUpdateSlice final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(3));
    KERNSMITH_RETURN_IF_ERROR(ExpectIndices(node.input(2), "its start"));
    return MixElements(node, 0, 1, "DYNAMIC_UPDATE_SLICE");
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_RETURN_IF_ERROR(ExpectBox(node.input().shape, node.input(1).shape, node.input(2)));
    return node.SetOutputShape(node.input().shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanDynamicUpdate({node.input().shape, node.input(1).shape, node.input().format.type,
                              node.input(2).format.type},
                             node.choice());
  }
};

}  // namespace

std::unique_ptr<Operator> MakeSlice() { return std::make_unique<Slice>(); }
std::unique_ptr<Operator> MakeDynamicUpdateSlice() {
  return std::make_unique<DynamicUpdateSlice>();
}

}  // namespace kernsmith
