#include "src/runtime/node_context.h"

#include <cstring>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/runtime/limits.h"

namespace kernsmith {
namespace {

constexpr size_t kMaxIntegers = 1024;

// A model that gives no sizes at all, or leaves an axis open, does not disagree.
bool Agrees(const Tensor& declared, const Shape& shape) {
  if (declared.shape.empty()) return true;
  if (declared.shape.size() != shape.size()) return false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (declared.shape[axis] != shape[axis] && (declared.open_axes >> axis & 1) == 0) return false;
  }
  return true;
}

}  // namespace

NodeContext::NodeContext(Graph& graph, const Node& node, const KernelChoice& choice,
                         BatchChange batch)
    : graph_(graph), node_(node), choice_(choice), batch_(batch), taken_(node.inputs.size()) {}

Status NodeContext::ExpectOperands(size_t required, size_t optional, size_t outputs) const {
  if (input_count() < required || input_count() > required + optional) {
    return InvalidArgument("it has ", input_count(), " inputs, but takes ", required,
                           optional > 0 ? Concat(" to ", required + optional) : "");
  }
  for (size_t i = 0; i < required; ++i) {
    if (!has_input(i)) return InvalidArgument("input ", i, " is missing");
  }
  if (output_count() != outputs) {
    return InvalidArgument("it has ", output_count(), " outputs, but gives ", outputs);
  }
  return {};
}

TensorFormat NodeContext::RawOutputFormat() const {
  TensorFormat format = output().format;
  if (format.scale == 0 && options().activation == Activation::kNone) format.scale = 1;
  return format;
}

Result<const void*> NodeContext::TakeConstant(size_t i, const char* what) {
  if (input(i).data == nullptr) return Unsupported("its ", what, " must be constant");
  IgnoreInput(i);
  return input(i).data;
}

Result<std::vector<int64_t>> NodeContext::TakeIntegers(size_t i, const char* what) {
  const Tensor& tensor = input(i);
  const DataType type = tensor.format.type;
  if (type != DataType::kInt32 && type != DataType::kInt64) {
    return InvalidArgument("its ", what, " must be int32 or int64, not ", type);
  }
  if (tensor.elements() > kMaxIntegers) {
    return InvalidArgument("its ", what, " cannot have shape ", tensor.shape);
  }
  KERNSMITH_ASSIGN_OR_RETURN(const void* data, TakeConstant(i, what));
  std::vector<int64_t> values(tensor.elements());
  for (size_t k = 0; k < values.size(); ++k) {
    if (type == DataType::kInt32) {
      values[k] = static_cast<const int32_t*>(data)[k];
    } else {
      std::memcpy(&values[k], static_cast<const char*>(data) + k * 8, 8);
    }
  }
  return values;
}

Status NodeContext::SetOutputShape(const Shape& shape, size_t i) {
  Tensor& tensor = graph_.tensors[node_.outputs[i]];
  if (batch_.to == 0 && !Agrees(tensor, shape)) {
    return InvalidArgument("it gives shape ", shape, ", but ",
                           DescribeTensor(graph_, node_.outputs[i]), " has ", tensor.shape);
  }
  if (const Status status = CheckTensorSize(shape, tensor.format.type); !status.ok()) {
    return WithContext(status, "output ", i);
  }
  tensor.shape = shape;
  return {};
}

Result<size_t> ResolveAxis(int64_t axis, size_t rank) {
  const auto signed_rank = static_cast<int64_t>(rank);
  if (axis < -signed_rank || axis >= signed_rank) {
    return InvalidArgument("axis ", axis, " is out of range for rank ", rank);
  }
  return static_cast<size_t>(axis < 0 ? axis + signed_rank : axis);
}

Status CheckTensorSize(const Shape& shape, DataType type) {
  if (shape.size() > kMaxRank) {
    return Unsupported("rank ", shape.size(), " is past the limit of ", kMaxRank);
  }
  const size_t bytes = SaturatingProduct({SaturatingProduct(shape), ElementSize(type)});
  if (bytes == 0) return Unsupported("shape ", shape, " is empty");
  if (bytes > kMaxPlannedBytes) {
    return Unsupported("shape ", shape, " is past the limit of ", kMaxPlannedBytes, " bytes");
  }
  return {};
}

}  // namespace kernsmith
