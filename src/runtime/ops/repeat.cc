// TILE, BROADCAST_TO, FILL and ZEROS_LIKE, which repeat elements.

#include "src/base/sizes.h"
#include "src/operators/movement/moves.h"
#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

class Tile final : public ViewOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "multiples"));
    return node.ExpectOutputsLike();
  }

  Result<Viewed> Look(const NodeView& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const Shape multiples, ReadSizes(node, 1, "multiples"));
    Shape shape = node.input().shape;
    if (multiples.size() != shape.size()) {
      return InvalidArgument("multiples ", multiples, " do not suit shape ", shape);
    }
    for (size_t i = 0; i < shape.size(); ++i)
      shape[i] = SaturatingProduct({shape[i], multiples[i]});
    return Viewed{TiledView(node.input().shape, multiples), shape};
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.Integers(1).front() == 1;
  }
};

class BroadcastTo final : public ViewOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "shape"));
    return node.ExpectOutputsLike();
  }

  Result<Viewed> Look(const NodeView& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const Shape shape, ReadSizes(node, 1, "shape"));
    return AsItIs(BroadcastView(node.input().shape, shape));
  }
};

class Fill final : public ViewOperator {
 public:
  Fill() : ViewOperator(/*source=*/1) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(0, "shape"));
    return node.ExpectOutputsLike(1);
  }

  Result<Viewed> Look(const NodeView& node) const override {
    KERNSMITH_RETURN_IF_ERROR(ExpectOneElement(node.input(1), "its value"));
    KERNSMITH_ASSIGN_OR_RETURN(const Shape shape, ReadSizes(node, 0, "shape"));
    return AsItIs(RepeatedView(shape));
  }
};

class ZerosLike final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    node.ReadOnlyShape(0);
    return node.ExpectOutputsLike();
  }

  Status InferShapes(ShapeContext& node) const override {
    return node.SetOutputShape(node.input().shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    const Move fill = FillMove(Move::kZero, node.output().shape);
    return PlanMoves({&fill, 1}, node.output().format, node.choice());
  }
};

}  // namespace

std::unique_ptr<Operator> MakeTile() { return std::make_unique<Tile>(); }
std::unique_ptr<Operator> MakeBroadcastTo() { return std::make_unique<BroadcastTo>(); }
std::unique_ptr<Operator> MakeFill() { return std::make_unique<Fill>(); }
std::unique_ptr<Operator> MakeZerosLike() { return std::make_unique<ZerosLike>(); }

}  // namespace kernsmith
