// MATRIX_DIAG and MATRIX_SET_DIAG, which write the main diagonal of each matrix in a tensor.

#include "src/operators/movement/moves.h"
#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

class MatrixDiag final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    return node.ExpectOutputsLike();
  }

  Status InferShapes(ShapeContext& node) const override {
    Shape shape = node.input().shape;
    if (shape.empty()) return InvalidArgument("a scalar is no diagonal");
    shape.push_back(node.input().shape.back());
    return node.SetOutputShape(std::move(shape));
  }

  StepResult Plan(const KernelContext& node) const override {
    const Shape& shape = node.output().shape;
    const Move moves[] = {FillMove(Move::kZero, shape),
                          {0, WholeView(node.input().shape), DiagonalView(shape)}};
    TensorFormat format = node.output().format;
    if (node.choice().requantization == Requantization::kTflite) format.zero_point = 0;
    return PlanMoves(moves, format, node.choice());
  }
};

class MatrixSetDiag final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    return MixElements(node, 0, 1, "MATRIX_SET_DIAG");
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& shape = node.input().shape;
    if (shape.size() < 2 || node.input(1).shape != DiagonalView(shape).shape) {
      return InvalidArgument("diagonals of shape ", node.input(1).shape, " do not suit ", shape);
    }
    return node.SetOutputShape(shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    const View whole = WholeView(node.output().shape);
    const Move moves[] = {{0, whole, whole},
                          {1, WholeView(node.input(1).shape), DiagonalView(whole.shape)}};
    return PlanMoves(moves, node.output().format, node.choice());
  }
};

}  // namespace

std::unique_ptr<Operator> MakeMatrixDiag() { return std::make_unique<MatrixDiag>(); }
std::unique_ptr<Operator> MakeMatrixSetDiag() { return std::make_unique<MatrixSetDiag>(); }

}  // namespace kernsmith
