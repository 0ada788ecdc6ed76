#include "src/operators/layer/planned_layer.h"

#include <span>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"

namespace kernsmith {

Status CheckLayerFormats(const TensorFormat& input, const TensorFormat& output) {
  const bool floats = input.type == DataType::kFloat32 && output.type == DataType::kFloat32;
  if (!floats && !(IsQuantized(input.type) && IsQuantized(output.type))) {
    return Unsupported("input is ", input.type, " and output is ", output.type,
                       "; both must be float32, or both 8-bit");
  }
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(input));
  return CheckOutputFormat(output);
}

AxisView ViewFromAxis(const Shape& shape, size_t axis) {
  const std::span sizes(shape);
  return {SaturatingProduct(sizes.first(axis)), shape[axis],
          SaturatingProduct(sizes.subspan(axis + 1))};
}

}  // namespace kernsmith
