// What an operator sees once it has been checked.

#include "src/runtime/operator.h"

#include <cstring>
#include <utility>

#include "src/operators/base/shapes.h"

namespace kernsmith {

std::vector<int64_t> NodeView::Integers(size_t i) const {
  const Tensor& tensor = input(i);
  std::vector<int64_t> values(tensor.elements());
  if (tensor.format.type == DataType::kInt32) {
    std::copy_n(static_cast<const int32_t*>(tensor.data), values.size(), values.begin());
  } else if (!values.empty()) {
    std::memcpy(values.data(), tensor.data, tensor.bytes());
  }
  return values;
}

Result<std::vector<size_t>> NodeView::Axes(size_t i, size_t rank) const {
  std::vector<size_t> axes;
  for (const int64_t listed : Integers(i)) {
    KERNSMITH_ASSIGN_OR_RETURN(axes.emplace_back(), ResolveAxis(listed, rank));
  }
  return axes;
}

Result<size_t> NodeView::Axis(size_t i, size_t rank) const {
  KERNSMITH_ASSIGN_OR_RETURN(const std::vector<size_t> axes, Axes(i, rank));
  if (axes.size() != 1) return InvalidArgument("it takes one axis, not ", axes.size());
  return axes[0];
}

Status ShapeContext::SetOutputShape(Result<Shape> shape, size_t i) {
  if (!shape.ok()) return shape.status();
  Tensor& tensor = tensors_[node_.outputs[i]];
  if (const Status size = CheckTensorSize(*shape, tensor.format.type, max_bytes_); !size.ok()) {
    return WithContext(size, "output ", i);
  }
  tensor.shape = *std::move(shape);
  return {};
}

bool BatchContext::OnlyBatched(size_t i) const {
  for (size_t other = 0; other < input_count(); ++other) {
    if (is_batched(other) != (other == i)) return false;
  }
  return true;
}

bool BatchContext::BroadcastsApart() const {
  const Shape& whole = output().shape;
  for (size_t i = 0; i < input_count() && !whole.empty(); ++i) {
    if (!has_input(i)) continue;
    const Shape& own = input(i).shape;
    const bool has_first_axis = own.size() == whole.size();
    if (is_batched(i) ? !has_first_axis || own[0] != whole[0] : has_first_axis && own[0] != 1) {
      return false;
    }
  }
  return !whole.empty();
}

Status ElementwiseOperator::InferShapes(ShapeContext& node) const {
  Shape shape = node.input().shape;
  for (size_t i = 1; i < node.input_count(); ++i) {
    KERNSMITH_ASSIGN_OR_RETURN(shape, BroadcastShapes(shape, node.input(i).shape));
  }
  return node.SetOutputShape(std::move(shape));
}

Status InferNodeShapes(std::vector<Tensor>& tensors, const Node& node, size_t max_bytes) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == kNoTensor || node.op->traits.takes_empty) continue;
    const Tensor& input = tensors[node.inputs[i]];
    const bool is_data = node.uses[i] == InputUse::kRun || node.uses[i] == InputUse::kPack;
    if (is_data && input.elements() == 0) {
      return Unsupported("its input ", i, " of shape ", input.shape, " is empty");
    }
  }
  ShapeContext context(tensors, node, max_bytes);
  return node.implementation->InferShapes(context);
}

}  // namespace kernsmith
