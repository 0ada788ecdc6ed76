// RESIZE_BILINEAR and RESIZE_NEAREST_NEIGHBOR.

#include "src/operators/resize/resize.h"

#include "src/operators/base/rescales.h"
#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

class Resize : public Operator {
 public:
  Status InferShapes(ShapeContext& node) const final {
    KERNSMITH_ASSIGN_OR_RETURN(const Shape size, ReadSizes(node, 1, "size"));
    if (size.size() != 2) return InvalidArgument("its size must be a height and a width");
    return node.SetOutputShape(ResizedShape(node.input().shape, {size[0], size[1]}));
  }

  bool KeepsItemsApart(const BatchContext& /*node*/) const final { return true; }

 protected:
  Status CheckSize(CheckContext& node) {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    node.Read("align_corners", align_corners_);
    node.Read("half_pixel_centers", half_pixel_centers_);
    return node.PlanWithIntegers(1, "size");
  }

  ResizeParams Params(const NodeView& node) const {
    return {node.output().shape[1], node.output().shape[2], align_corners_, half_pixel_centers_};
  }

  bool align_corners_ = false;
  bool half_pixel_centers_ = false;
};

class ResizeBilinear final : public Resize {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(CheckSize(node));
    if (align_corners_ && half_pixel_centers_) {
      return InvalidArgument("it sets both align_corners and half_pixel_centers");
    }
    if (HoldsHalves(node.input())) return node.LowerToFloat32();
    return CheckFormatsOfOneKind(node.input().format, node.output().format);
  }

  StepResult Plan(const KernelContext& node) const override {
    const Tensor& input = node.input();
    return PlanResizeBilinear(input.shape, Params(node), input.format, node.output().format,
                              input.declared_type, node.choice());
  }
};

class ResizeNearestNeighbor final : public Resize {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(CheckSize(node));
    return node.ExpectOutputsLike();
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanResizeNearest(node.input().shape, Params(node), node.input().format.type,
                             node.choice());
  }
};

}  // namespace

std::unique_ptr<Operator> MakeResizeBilinear() { return std::make_unique<ResizeBilinear>(); }
std::unique_ptr<Operator> MakeResizeNearestNeighbor() {
  return std::make_unique<ResizeNearestNeighbor>();
}

}  // namespace kernsmith
