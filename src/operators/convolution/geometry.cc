#include "src/operators/convolution/geometry.h"

#include <algorithm>

#include "src/base/errors.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

struct AxisGeometry {
  size_t output;
  size_t pad_before;
};

Result<AxisGeometry> ResolveWindow(size_t input, const WindowAxis& axis, Padding padding) {
  if (input == 0) return InvalidArgument("an image cannot have a height or width of 0");
  const size_t extent = Extent(axis);
  const size_t padded = SaturatingSum(input, SaturatingSum(axis.pad_before, axis.pad_after));
  if (SaturatingSum(padded, extent) > INT32_MAX) {
    return Unsupported("the padded image and the window span 2^31 pixels or more");
  }
  if (padding == Padding::kValid) {
    if (extent > padded) {
      return InvalidArgument("a window of ", extent, " does not fit an image of ", padded);
    }
    return AxisGeometry{(padded - extent) / axis.stride + 1, axis.pad_before};
  }
  const size_t output = DivideRoundUp(padded, axis.stride);
  const size_t reach = (output - 1) * axis.stride + extent;
  return AxisGeometry{output, axis.pad_before + (std::max(reach, padded) - padded) / 2};
}

bool IsPointwise(const WindowAxis& axis) {
  return axis.size == 1 && axis.stride == 1 && axis.pad_before == 0 && axis.pad_after == 0;
}

}  // namespace

size_t Extent(const WindowAxis& axis) {
  return SaturatingSum(SaturatingProduct({axis.size - 1, axis.dilation}), 1);
}

Result<BatchGeometry> ResolveGeometry(const ConvolutionParams& params, ImageSize input,
                                      bool join_images) {
  KERNSMITH_ASSIGN_OR_RETURN(const AxisGeometry y,
                             ResolveWindow(input.height, params.height, params.padding));
  KERNSMITH_ASSIGN_OR_RETURN(const AxisGeometry x,
                             ResolveWindow(input.width, params.width, params.padding));
  const size_t element = ElementSize(params.input.type);
  const size_t batch = std::max<size_t>(input.batch, 1);
  if (std::max(
          SaturatingProduct({batch, input.height, input.width, params.input_channels, element}),
          SaturatingProduct({batch, y.output, x.output, params.output_channels, element})) >
      PTRDIFF_MAX) {
    return InvalidArgument("the size of the input or the output overflows");
  }

  BatchGeometry all = {{input.batch, y.output, x.output},
                       input.batch,
                       {input.height, input.width, y.output, x.output, y.pad_before, x.pad_before}};
  if (params.kind == ConvolutionKind::kFullyConnected) {
    all.images = input.batch * input.height * input.width;
    all.image = {};
  }
  if (all.images > 1 && join_images && IsPointwise(params.height) && IsPointwise(params.width)) {
    all.image.input_height = all.image.output_height *= all.images;
    all.images = 1;
  }
  return all;
}

}  // namespace kernsmith
