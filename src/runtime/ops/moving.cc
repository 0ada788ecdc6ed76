#include "src/runtime/ops/moving.h"

#include <cstdint>

#include "src/base/quantization.h"
#include "src/operators/movement/moves.h"

namespace kernsmith {
namespace {

// Whether the view takes neighbouring elements in order.
bool IsOneRun(const View& view) {
  const Strides dense = DenseStrides(view.shape);
  for (size_t axis = 0; axis < dense.size(); ++axis) {
    if (view.shape[axis] > 1 && view.strides[axis] != dense[axis]) return false;
  }
  return true;
}

}  // namespace

Status ViewOperator::InferShapes(ShapeContext& node) const {
  KERNSMITH_ASSIGN_OR_RETURN(Viewed viewed, Look(node));
  return node.SetOutputShape(std::move(viewed.shape));
}

StepResult ViewOperator::Plan(const KernelContext& node) const {
  KERNSMITH_ASSIGN_OR_RETURN(const Viewed viewed, Look(node));
  const Tensor& output = node.output();
  if (source_ == 0 && output.elements() == node.input().elements() && IsOneRun(viewed.view)) {
    return PlanCopy(output.bytes());
  }
  return PlanViews({&viewed.view, 1}, output.format.type, node.choice(), source_);
}

Result<ViewOperator::Viewed> ViewOperator::AsItIs(const Result<View>& view) {
  if (!view.ok()) return view.status();
  return Viewed{*view, view->shape};
}

void WriteInteger(void* output, DataType type, size_t i, size_t value) {
  if (type == DataType::kInt32) {
    static_cast<int32_t*>(output)[i] = static_cast<int32_t>(value);
  } else {
    static_cast<int64_t*>(output)[i] = static_cast<int64_t>(value);
  }
}

Result<Shape> ReadSizes(const NodeView& node, size_t i, const char* what) {
  if (node.input(i).elements() > 2 * kMaxRank) {
    return InvalidArgument("its ", what, " has too many elements: ", node.input(i).shape);
  }
  Shape sizes;
  for (const int64_t size : node.Integers(i)) {
    if (size < 0 || size > INT32_MAX) return InvalidArgument("its ", what, " cannot hold ", size);
    sizes.push_back(static_cast<size_t>(size));
  }
  return sizes;
}

Result<std::vector<PadAxis>> ReadAmounts(const NodeView& node, size_t i, size_t axes,
                                         const char* what) {
  if (node.input(i).shape != Shape{axes, 2}) {
    return InvalidArgument(what, " of shape ", node.input(i).shape, " do not suit ",
                           node.input().shape);
  }
  KERNSMITH_ASSIGN_OR_RETURN(const Shape pairs, ReadSizes(node, i, what));
  std::vector<PadAxis> amounts(axes);
  for (size_t axis = 0; axis < axes; ++axis) amounts[axis] = {pairs[2 * axis], pairs[2 * axis + 1]};
  return amounts;
}

Status ExpectIndices(const Tensor& tensor, const char* what) {
  return CheckContext::ExpectType(tensor, {DataType::kInt16, DataType::kInt32, DataType::kInt64},
                                  what);
}

Status ExpectOneElement(const Tensor& tensor, const char* what) {
  if (tensor.elements() == 1) return {};
  return InvalidArgument(what, " must be one element, but has shape ", tensor.shape);
}

Status ExpectImage(const Tensor& tensor) {
  if (tensor.shape.size() == 4) return {};
  return InvalidArgument("input shape ", tensor.shape, " is not NHWC");
}

Status MixElements(CheckContext& node, size_t first, size_t second, std::string_view op,
                   Attributes attributes) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOutputsLike(first));
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOutputsLike(second));
  const TensorFormat wanted = node.input(first).format, own = node.input(second).format;
  const bool are_codes = IsQuantized(own.type) || own.type == DataType::kInt16;
  if (!are_codes || own == wanted || own.scale == 0 || wanted.scale == 0) return {};
  std::vector<TensorId> inputs = node.input_ids();
  inputs[second] = node.AddResult(wanted);
  node.Emit("QUANTIZE", {node.input_ids()[second]}, {inputs[second]});
  node.Emit(op, std::move(inputs), node.output_ids(), std::move(attributes));
  return {};
}

}  // namespace kernsmith
