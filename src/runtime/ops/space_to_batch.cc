// SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND.

#include "src/operators/movement/space_to_batch.h"

#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

class BatchOperator : public Operator {
 public:
  Status Check(CheckContext& node) final {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(3));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "block shape"));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(2, "amounts"));
    return node.ExpectOutputsLike();
  }

 protected:
  static Result<std::vector<BlockAxis>> ReadAxes(const NodeView& node) {
    KERNSMITH_ASSIGN_OR_RETURN(const Shape blocks, ReadSizes(node, 1, "block shape"));
    KERNSMITH_ASSIGN_OR_RETURN(const auto amounts, ReadAmounts(node, 2, blocks.size(), "amounts"));
    std::vector<BlockAxis> axes(blocks.size());
    for (size_t i = 0; i < axes.size(); ++i) axes[i] = {blocks[i], amounts[i]};
    return axes;
  }
};

class SpaceToBatchNd final : public BatchOperator {
 public:
  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<BlockAxis> axes, ReadAxes(node));
    return node.SetOutputShape(SpaceToBatchShape(node.input().shape, axes));
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanSpaceToBatch(node.input().shape, *ReadAxes(node), node.output().format,
                            node.choice());
  }
};

class BatchToSpaceNd final : public BatchOperator {
 public:
  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<BlockAxis> axes, ReadAxes(node));
    return node.SetOutputShape(BatchToSpaceShape(node.input().shape, axes));
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanBatchToSpace(node.input().shape, *ReadAxes(node), node.input().format.type,
                            node.choice());
  }
};

}  // namespace

std::unique_ptr<Operator> MakeSpaceToBatchNd() { return std::make_unique<SpaceToBatchNd>(); }
std::unique_ptr<Operator> MakeBatchToSpaceNd() { return std::make_unique<BatchToSpaceNd>(); }

}  // namespace kernsmith
