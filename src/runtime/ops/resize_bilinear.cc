// RESIZE_BILINEAR to a constant size.

#include "src/operators/pooling/resize_bilinear.h"

#include "src/base/errors.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {

StepResult PrepareResizeBilinear(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(ExpectLayerOperands(node, 2));
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<int64_t> size, node.TakeIntegers(1, "size"));
  if (size.size() != 2) return InvalidArgument("its size must be a height and a width");
  for (const int64_t side : size) {
    if (side < 1 || side > INT32_MAX) return InvalidArgument("it cannot make a side of ", side);
  }
  const NodeOptions& options = node.options();
  if (options.align_corners && options.half_pixel_centers) {
    return InvalidArgument("it sets both align_corners and half_pixel_centers");
  }
  const Tensor& input = node.input(0);
  ResizeParams params{.height = static_cast<size_t>(size[0]),
                      .width = static_cast<size_t>(size[1]),
                      .declared_type = input.declared_type};
  if (options.align_corners) params.alignment = ResizeAlignment::kCornerPixels;
  if (options.half_pixel_centers) params.alignment = ResizeAlignment::kEdges;
  return MakeLayerStep(
      node, PlanResizeBilinear(input.shape, params, input.format, node.RawOutputFormat()));
}

}  // namespace kernsmith
