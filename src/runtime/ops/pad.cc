// PAD, PADV2 and MIRROR_PAD.

#include "src/operators/movement/pad.h"

#include <optional>

#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

Result<std::vector<PadAxis>> ReadPaddings(const NodeView& node) {
  return ReadAmounts(node, 1, node.input().shape.size(), "paddings");
}

bool LeavesFirstAxis(const BatchContext& node) {
  return node.OnlyBatched() && node.output().shape[0] == node.input().shape[0];
}

// With zeros, or with the value of a third input.
class Pad final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 1));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "paddings"));
    return node.has_input(2) ? MixElements(node, 0, 2, "PADV2") : node.ExpectOutputsLike();
  }

  Status InferShapes(ShapeContext& node) const override {
    if (node.has_input(2)) KERNSMITH_RETURN_IF_ERROR(ExpectOneElement(node.input(2), "its value"));
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<PadAxis> amounts, ReadPaddings(node));
    return node.SetOutputShape(PaddedShape(node.input().shape, amounts));
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanPad(node.input().shape, *ReadPaddings(node), node.output().format, node.choice(),
                   node.has_input(2) ? std::optional<size_t>(2) : std::nullopt);
  }

  bool KeepsItemsApart(const BatchContext& node) const override { return LeavesFirstAxis(node); }
};

class MirrorPad final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(1, "paddings"));
    bool symmetric = false;
    node.Read("symmetric", symmetric);
    mirror_ = symmetric ? Mirror::kSymmetric : Mirror::kReflect;
    return node.ExpectOutputsLike();
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<PadAxis> amounts, ReadPaddings(node));
    return node.SetOutputShape(MirroredShape(node.input().shape, amounts, mirror_));
  }

  StepResult Plan(const KernelContext& node) const override {
    const Tensor& input = node.input();
    return PlanMirrorPad(input.shape, *ReadPaddings(node), mirror_, input.format.type,
                         node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override { return LeavesFirstAxis(node); }

 private:
  Mirror mirror_ = Mirror::kReflect;
};

}  // namespace

std::unique_ptr<Operator> MakePad() { return std::make_unique<Pad>(); }
std::unique_ptr<Operator> MakePadv2() { return MakePad(); }
std::unique_ptr<Operator> MakeMirrorPad() { return std::make_unique<MirrorPad>(); }

}  // namespace kernsmith
