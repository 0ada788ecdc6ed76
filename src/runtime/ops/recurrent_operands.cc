#include "src/runtime/ops/recurrent_operands.h"

#include <algorithm>

#include "src/base/sizes.h"

namespace kernsmith {

Status ExpectOwnVariable(const CheckContext& node, size_t position) {
  if (!node.has_input(position) || !node.input(position).is_variable) {
    return InvalidArgument("its input ", position, " holds state, so it must be a variable");
  }
  if (std::ranges::count(node.input_ids(), node.input_ids()[position]) > 1) {
    return InvalidArgument("its input ", position, " holds state, but is another input too");
  }
  return {};
}

Status ExpectStateSize(const Tensor& state, size_t batch, size_t size) {
  if (state.elements() == SaturatingProduct({batch, size})) return {};
  return InvalidArgument("its state is ", state.shape, ", but a batch of ", batch, " needs ",
                         Shape{batch, size});
}

Status ExpectWritable(const Tensor& tensor, DataType type, const char* what) {
  KERNSMITH_RETURN_IF_ERROR(CheckContext::ExpectType(tensor, {type}, what));
  if (type != DataType::kFloat32 && !(tensor.format.scale > 0))
    return InvalidArgument(what, " has no scale");
  if (type == DataType::kInt16 && tensor.format.zero_point != 0)
    return Unsupported(what, " is int16 with a zero point");
  return {};
}

Result<ConstantArray> ReadConstant(const NodeView& node, size_t position, const Shape& shape,
                                   std::initializer_list<DataType> types, const char* what) {
  if (!node.has_input(position))
    return InvalidArgument("input ", position, ", ", what, ", is missing");
  const Tensor& tensor = node.input(position);
  if (tensor.shape != shape) {
    return InvalidArgument("input ", position, ", ", what, ", is ", tensor.shape, " and not ",
                           shape);
  }
  KERNSMITH_RETURN_IF_ERROR(CheckContext::ExpectType(tensor, types, what));
  const TensorFormat& format = tensor.format;
  if (format.type == DataType::kFloat32) return ConstantArray{tensor.data};
  if (tensor.channels.scales.size() > 1 || format.zero_point != 0) {
    return Unsupported("input ", position, ", ", what,
                       ", must have one scale and a zero point of 0");
  }
  // Old converters typed signed bytes as uint8.
  return ConstantArray{tensor.data, format.type == DataType::kUint8 ? DataType::kInt8 : format.type,
                       format.scale};
}

Result<ConstantArray> ReadWeights(const NodeView& node, size_t position, const Shape& shape,
                                  const char* what) {
  if (node.input().format.type != DataType::kFloat32)
    return ReadConstant(node, position, shape, {DataType::kInt8}, what);
  return ReadConstant(node, position, shape,
                      {DataType::kFloat32, DataType::kInt8, DataType::kUint8}, what);
}

Result<Shape> MatrixShape(const NodeView& node, size_t position, const char* what) {
  if (!node.has_input(position))
    return InvalidArgument("input ", position, ", ", what, ", is missing");
  const Tensor& tensor = node.input(position);
  if (tensor.shape.size() == 2 && tensor.elements() != 0) return tensor.shape;
  return InvalidArgument("input ", position, ", ", what, ", is ", tensor.shape,
                         " and not a matrix");
}

}  // namespace kernsmith
