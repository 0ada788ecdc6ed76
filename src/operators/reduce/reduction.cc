#include "src/operators/reduce/reduction.h"

#include <algorithm>

#include "src/base/errors.h"
#include "src/operators/reduce/codes.h"
#include "src/operators/reduce/float_reduction.h"
#include "src/operators/reduce/integer_reduction.h"

namespace kernsmith {

Result<Shape> ReducedShape(const Shape& shape, std::span<const size_t> axes, bool keep_axes) {
  for (const size_t axis : axes) {
    if (axis >= shape.size()) return InvalidArgument("input shape ", shape, " has no axis ", axis);
  }
  Shape reduced;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_kept = std::ranges::count(axes, axis) == 0;
    if (is_kept || keep_axes) reduced.push_back(is_kept ? shape[axis] : 1);
  }
  return reduced;
}

Status CheckReduction(Reduction reduction, const TensorFormat& input, const TensorFormat& output) {
  using enum DataType;
  const bool compares = reduction == Reduction::kMax || reduction == Reduction::kMin;
  const DataType type = input.type;
  if (type != kFloat32 && !IsQuantized(type) && type != kInt16 && type != kInt32 &&
      type != kInt64 && !(type == kBool && compares)) {
    return Unsupported("input is ", type, "; it must be float32, int8, uint8, int16, ",
                       compares ? "int32, int64 or bool" : "int32 or int64");
  }
  if (output.type != type && !(IsQuantized(type) && IsQuantized(output.type))) {
    return Unsupported("input is ", type, " but output is ", output.type,
                       "; both must have one type");
  }
  if (!HasCodes(input) && !HasCodes(output)) return {};
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(input));
  if (compares && input == output) return {};  // Even with no scale.
  if (HasCodes(input) != HasCodes(output)) {
    return Unsupported("of the input and the output, only one has a scale");
  }
  return CheckOutputFormat(output);
}

StepResult PlanReduction(Reduction reduction, const Shape& shape, std::span<const size_t> axes,
                         const TensorFormat& input, const TensorFormat& output,
                         const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckReduction(reduction, input, output));
  if (input.type == DataType::kFloat32) {
    return PlanFloatReduction(reduction, shape, axes, choice);
  }
  return PlanIntegerReduction(reduction, shape, axes, input, output, choice);
}

}  // namespace kernsmith
