// SPLIT, SPLIT_V and UNPACK, which cut a tensor along one axis.

#include <algorithm>
#include <cstdint>

#include "src/operators/movement/moves.h"
#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

class Cutter : public Operator {
 public:
  Status InferShapes(ShapeContext& node) const final {
    KERNSMITH_ASSIGN_OR_RETURN(const Cut cut, Decide(node));
    for (size_t i = 0; i < cut.sizes.size(); ++i) {
      Shape shape = node.input(source_).shape;
      shape[cut.axis] = cut.sizes[i];
      if (drops_axis_) shape.erase(shape.begin() + static_cast<ptrdiff_t>(cut.axis));
      KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(std::move(shape), i));
    }
    return {};
  }

  StepResult Plan(const KernelContext& node) const final {
    KERNSMITH_ASSIGN_OR_RETURN(const Cut cut, Decide(node));
    const View whole = WholeView(node.input(source_).shape);
    std::vector<View> parts;
    size_t first = 0;
    for (const size_t size : cut.sizes) {
      parts.push_back(Narrowed(whole, cut.axis, {first, size}));
      first += size;
    }
    return PlanViews(parts, node.output().format.type, node.choice(), source_);
  }

  bool KeepsItemsApart(const BatchContext& node) const final { return Decide(node)->axis != 0; }

 protected:
  struct Cut {
    size_t axis;
    std::vector<size_t> sizes;  // One for each output.
  };

  Cutter(size_t source, bool drops_axis) : source_(source), drops_axis_(drops_axis) {}

  virtual Result<Cut> Decide(const NodeView& node) const = 0;

  Status ExpectParts(CheckContext& node, size_t inputs) const {
    size_t count = std::max<size_t>(node.output_count(), 1);
    node.ReadSize("count", count);
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(inputs, 0, count));
    return node.ExpectOutputsLike(source_);
  }

 private:
  size_t source_;
  bool drops_axis_;
};

// Into equal parts. The axis is input 0.
class Split final : public Cutter {
 public:
  Split() : Cutter(/*source=*/1, /*drops_axis=*/false) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(ExpectParts(node, 2));
    return node.PlanWithIntegers(0, "axis");
  }

  Result<Cut> Decide(const NodeView& node) const override {
    const Shape& shape = node.input(1).shape;
    const size_t count = node.output_count();
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, node.Axis(0, shape.size()));
    if (shape[axis] % count != 0) {
      return InvalidArgument("axis ", axis, " of ", shape, " has no ", count, " equal parts");
    }
    return Cut{axis, std::vector<size_t>(count, shape[axis] / count)};
  }
};

// Into parts of given sizes. One size may be -1, for what the others leave.
class SplitV final : public Cutter {
 public:
  SplitV() : Cutter(/*source=*/0, /*drops_axis=*/false) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(ExpectParts(node, 3));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "sizes"));
    return node.PlanWithIntegers(2, "axis");
  }

  Result<Cut> Decide(const NodeView& node) const override {
    const Shape& shape = node.input().shape;
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, node.Axis(2, shape.size()));
    if (node.input(1).elements() != node.output_count()) {
      return InvalidArgument("it has ", node.input(1).elements(), " sizes for ",
                             node.output_count(), " parts");
    }
    const auto misfit = [&] {
      return InvalidArgument("its sizes do not add up to axis ", axis, " of ", shape);
    };
    Cut cut = {axis};
    size_t left = shape[axis], open = SIZE_MAX;
    for (int64_t size : node.Integers(1)) {
      if (size == -1 && open == SIZE_MAX) {
        open = cut.sizes.size();
        size = 0;
      }
      if (static_cast<uint64_t>(size) > left) return misfit();
      left -= cut.sizes.emplace_back(static_cast<size_t>(size));
    }
    if (open == SIZE_MAX && left != 0) return misfit();
    if (open != SIZE_MAX) cut.sizes[open] = left;
    return cut;
  }
};

class Unpack final : public Cutter {
 public:
  Unpack() : Cutter(/*source=*/0, /*drops_axis=*/true) {}

  Status Check(CheckContext& node) override {
    node.Read("axis", axis_);
    return ExpectParts(node, 1);
  }

  Result<Cut> Decide(const NodeView& node) const override {
    const Shape& shape = node.input().shape;
    KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, ResolveAxis(axis_, shape.size()));
    if (shape[axis] != node.output_count()) {
      return InvalidArgument("it has ", node.output_count(), " outputs for axis ", axis, " of ",
                             shape);
    }
    return Cut{axis, std::vector<size_t>(shape[axis], 1)};
  }

 private:
  int64_t axis_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeSplit() { return std::make_unique<Split>(); }
std::unique_ptr<Operator> MakeSplitV() { return std::make_unique<SplitV>(); }
std::unique_ptr<Operator> MakeUnpack() { return std::make_unique<Unpack>(); }

}  // namespace kernsmith
