#include <algorithm>
#include <cmath>
#include <cstring>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/runtime/limits.h"
#include "src/tflite/parts.h"

namespace kernsmith {
namespace {

Result<DataType> ReadType(tflite::TensorType type) {
  switch (type) {
    case tflite::TensorType_FLOAT32:
      return DataType::kFloat32;
    case tflite::TensorType_FLOAT16:
      return DataType::kFloat16;
    case tflite::TensorType_INT8:
      return DataType::kInt8;
    case tflite::TensorType_UINT8:
      return DataType::kUint8;
    case tflite::TensorType_INT16:
      return DataType::kInt16;
    case tflite::TensorType_INT32:
      return DataType::kInt32;
    case tflite::TensorType_INT64:
      return DataType::kInt64;
    default:
      return Unsupported("its type ", EnumNameTensorType(type), "(", static_cast<int>(type),
                         ") is not supported");
  }
}

Status ReadShape(const tflite::Tensor& source, Tensor& tensor) {
  const std::span<const int32_t> sizes = SpanOf(source.shape());
  if (sizes.size() > kMaxRank) {
    return Unsupported("rank ", sizes.size(), " is past the limit of ", kMaxRank);
  }
  const std::span<const int32_t> signature = SpanOf(source.shape_signature());
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] < 0) return InvalidArgument("an axis has size ", sizes[axis]);
    tensor.shape.push_back(static_cast<size_t>(sizes[axis]));
    if (axis < signature.size() && signature[axis] < 0) tensor.open_axes |= 1u << axis;
  }
  return {};
}

Status ReadData(const tflite::Buffer& buffer, std::span<const std::byte> file, Tensor& tensor) {
  std::span<const std::byte> data = std::as_bytes(SpanOf(buffer.data()));
  if (buffer.offset() > 1) {  // Converters write 1 for "none".
    if (buffer.offset() > file.size() || buffer.size() > file.size() - buffer.offset() ||
        buffer.offset() % 4 != 0) {
      return InvalidArgument("its buffer is misaligned, or lies past the end of the file");
    }
    data = file.subspan(static_cast<size_t>(buffer.offset()), static_cast<size_t>(buffer.size()));
  }
  if (data.empty() && tensor.bytes() != 0) return {};
  if (data.size() != tensor.bytes()) {
    return InvalidArgument("its buffer has ", data.size(), " bytes, but ", tensor.format.type, " ",
                           tensor.shape, " needs ", tensor.bytes());
  }
  tensor.data = data.empty() ? file.data() : data.data();
  return {};
}

// The verifier does not promise that 64-bit elements are aligned.
int64_t ZeroPoint(const tflite::Quantization& source, size_t i) {
  int64_t value = 0;
  std::memcpy(&value, source.zero_point()->Data() + i * sizeof value, sizeof value);
  return value;
}

Status ReadQuantization(const tflite::Quantization& source, Tensor& tensor) {
  if (source.details_type() != 0) return Unsupported("it has a custom quantization");
  const std::span<const float> scales = SpanOf(source.scale());
  for (const float scale : scales) {
    if (!std::isfinite(scale) || scale < 0) {
      return InvalidArgument("its scale is ", scale, "; it must be finite and not negative");
    }
  }
  if (scales.empty() || !IsQuantized(tensor.format.type)) return {};
  tensor.format.scale = scales[0];

  const size_t zero_points = std::min(SizeOf(source.zero_point()), scales.size());
  for (size_t i = 0; i < zero_points; ++i) {
    const int64_t zero_point = ZeroPoint(source, i);
    if (zero_point != ZeroPoint(source, 0)) return Unsupported("its channels' zero points differ");
    if (zero_point != static_cast<int32_t>(zero_point)) {
      return InvalidArgument("its zero point is ", zero_point);
    }
    tensor.format.zero_point = static_cast<int32_t>(zero_point);
  }
  if (scales.size() == 1) return {};

  // Some converters give a vector the axis of the weights that it goes with.
  const size_t axis = tensor.shape.size() == 1 ? 0 : source.quantized_dimension();
  if (axis >= tensor.shape.size() || tensor.shape[axis] != scales.size()) {
    return InvalidArgument(scales.size(), " scales do not suit axis ", source.quantized_dimension(),
                           " of ", tensor.shape);
  }
  tensor.channel_scales = scales;
  tensor.channel_axis = axis;
  return {};
}

}  // namespace

Result<Tensor> ReadTensor(const tflite::Tensor& source, const tflite::Model& model,
                          std::span<const std::byte> file) {
  if (source.sparsity() != nullptr) return Unsupported("it is sparse");
  if (source.is_variable()) return Unsupported("it is a variable");
  Tensor tensor;
  KERNSMITH_ASSIGN_OR_RETURN(tensor.declared_type, ReadType(source.type()));
  tensor.format.type = tensor.declared_type;
  KERNSMITH_RETURN_IF_ERROR(ReadShape(source, tensor));
  if (source.buffer() < SizeOf(model.buffers())) {
    KERNSMITH_RETURN_IF_ERROR(ReadData(*model.buffers()->Get(source.buffer()), file, tensor));
  } else if (source.buffer() != 0) {
    return InvalidArgument("its buffer index ", source.buffer(), " is out of range");
  }
  if (source.quantization() != nullptr) {
    KERNSMITH_RETURN_IF_ERROR(ReadQuantization(*source.quantization(), tensor));
  }
  return tensor;
}

}  // namespace kernsmith
