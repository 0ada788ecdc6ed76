// RESHAPE, SQUEEZE, EXPAND_DIMS and IDENTITY: the same bytes under another shape.

#include "src/base/sizes.h"
#include "src/operators/base/shapes.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

class Identity : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    return node.ExpectOutputsLike();
  }

  Status InferShapes(ShapeContext& node) const override {
    return node.SetOutputShape(node.input().shape);
  }

  StepResult Plan(const KernelContext& node) const final { return PlanCopy(node.output().bytes()); }

  // Each item's bytes stay together, whatever its shape becomes.
  bool KeepsItemsApart(const BatchContext& /*node*/) const final { return true; }
};

class Reshape final : public Identity {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1, 1));
    node.Read("shape", sizes_);
    // Old converters wrote a scalar's shape as [0].
    if (sizes_ == std::vector<int64_t>{0}) sizes_.clear();
    if (node.has_input(1)) KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "shape"));
    return node.ExpectOutputsLike();
  }

  Status InferShapes(ShapeContext& node) const override {
    const bool has_vector = node.has_input(1) && node.input(1).shape.size() == 1;
    Shape shape;
    size_t open_axis = SIZE_MAX;
    for (const int64_t size : has_vector ? node.Integers(1) : sizes_) {
      if (size == -1 && open_axis == SIZE_MAX) {
        open_axis = shape.size();
      } else if (size < 0 || size > INT32_MAX) {
        return InvalidArgument("it cannot make an axis of size ", size);
      }
      if (shape.size() == kMaxRank) return Unsupported("its rank is past the limit of ", kMaxRank);
      shape.push_back(size == -1 ? 1 : static_cast<size_t>(size));
    }
    const size_t elements = node.input().elements(), fixed = SaturatingProduct(shape);
    if (open_axis != SIZE_MAX && fixed > 0 && elements % fixed == 0)
      shape[open_axis] = elements / fixed;
    if (SaturatingProduct(shape) != elements)
      return InvalidArgument("it cannot reshape ", node.input().shape, " to ", shape);
    return node.SetOutputShape(shape);
  }

 private:
  std::vector<int64_t> sizes_;
};

class Squeeze final : public Identity {
 public:
  Status Check(CheckContext& node) override {
    node.Read("axes", axes_);
    return Identity::Check(node);
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& input = node.input().shape;
    uint32_t listed = 0;
    for (const int64_t entry : axes_) {
      KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, ResolveAxis(entry, input.size()));
      if (input[axis] != 1)
        return InvalidArgument("axis ", axis, " of ", input, " is not of size 1");
      listed |= 1u << axis;
    }
    Shape shape;
    for (size_t axis = 0; axis < input.size(); ++axis) {
      const bool dropped = axes_.empty() ? input[axis] == 1 : (listed >> axis & 1) != 0;
      if (!dropped) shape.push_back(input[axis]);
    }
    return node.SetOutputShape(shape);
  }

 private:
  std::vector<int64_t> axes_;
};

class ExpandDims final : public Identity {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "axis"));
    return node.ExpectOutputsLike();
  }

  Status InferShapes(ShapeContext& node) const override {
    Shape shape = node.input().shape;
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, node.Axis(1, shape.size() + 1));
    shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), 1);
    return node.SetOutputShape(shape);
  }
};

}  // namespace

std::unique_ptr<Operator> MakeIdentity() { return std::make_unique<Identity>(); }
std::unique_ptr<Operator> MakeReshape() { return std::make_unique<Reshape>(); }
std::unique_ptr<Operator> MakeSqueeze() { return std::make_unique<Squeeze>(); }
std::unique_ptr<Operator> MakeExpandDims() { return std::make_unique<ExpandDims>(); }

}  // namespace kernsmith
