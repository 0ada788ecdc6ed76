#include "src/tflite/read_tensor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <deque>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/runtime/graph.h"
#include "src/tflite/densify.h"
#include "src/tflite/read_options.h"

namespace kernsmith::tflite {
namespace {

constexpr std::pair<TensorType, DataType> kTypes[] = {
    {TensorType_FLOAT32, DataType::kFloat32},     {TensorType_FLOAT16, DataType::kFloat16},
    {TensorType_INT8, DataType::kInt8},           {TensorType_UINT8, DataType::kUint8},
    {TensorType_INT16, DataType::kInt16},         {TensorType_INT32, DataType::kInt32},
    {TensorType_INT64, DataType::kInt64},         {TensorType_BOOL, DataType::kBool},
    {TensorType_COMPLEX64, DataType::kComplex64}, {TensorType_UINT32, DataType::kUint32},
    {TensorType_BFLOAT16, DataType::kBfloat16},   {TensorType_INT4, DataType::kInt4},
    {TensorType_INT2, DataType::kInt2},
};

bool HoldsCodes(DataType type) {
  using enum DataType;
  return type == kInt8 || type == kUint8 || type == kInt16 || type == kInt4 || type == kInt2;
}

// The verifier does not promise that 64-bit elements are aligned.
Result<int32_t> ZeroPoint(const Quantization& source, size_t i) {
  int64_t value = 0;
  if (i < SizeOf(source.zero_point()))
    std::memcpy(&value, source.zero_point()->Data() + i * sizeof value, sizeof value);
  if (value != static_cast<int32_t>(value)) return InvalidArgument("its zero point is ", value);
  return static_cast<int32_t>(value);
}

Status ReadFormat(const Quantization& source, TensorFormat& format) {
  KERNSMITH_RETURN_IF_ERROR(CheckKnownFields(&source, "Quantization"));
  const QuantizationDetails kind = source.details_type();
  if (kind != QuantizationDetails_NONE &&
      (source.details_as_BlockwiseQuantization() == nullptr || !HoldsCodes(format.type))) {
    return Unsupported("its quantization is of kind ", EnumNameQuantizationDetails(kind), "(",
                       static_cast<int>(kind), "), which is not supported");
  }
  if (SizeOf(source.scale()) == 0 || !HoldsCodes(format.type)) return {};
  format.scale = source.scale()->Get(0);
  if (!std::isfinite(format.scale) || format.scale < 0) {
    return InvalidArgument("its scale is ", format.scale, "; it must be finite and not negative");
  }
  KERNSMITH_ASSIGN_OR_RETURN(format.zero_point, ZeroPoint(source, 0));
  return {};
}

// Exact. Infinities and NaNs become NaN.
float WidenScale(uint16_t half) {
  const uint32_t bits = (half & 0x8000u) << 16 | (half & 0x7FFFu) << 13;
  return (half & 0x7C00) == 0x7C00 ? NAN : std::bit_cast<float>(bits) * 0x1p112f;
}

}  // namespace

Result<TensorSpec> ReadSpec(const Tensor& source) {
  const auto* type =
      std::ranges::find(kTypes, source.type(), &std::pair<TensorType, DataType>::first);
  if (type == std::end(kTypes)) {
    return Unsupported("its type ", EnumNameTensorType(source.type()), "(",
                       static_cast<int>(source.type()), ") is not supported");
  }
  TensorSpec spec = {.format = {type->second}, .name = std::string(TextOf(source.name()))};
  const std::span<const int32_t> sizes = SpanOf(source.shape()),
                                 signature = SpanOf(source.shape_signature());
  if (sizes.size() > kMaxRank)
    return Unsupported("rank ", sizes.size(), " is past the limit of ", kMaxRank);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] < -1) return InvalidArgument("an axis has size ", sizes[axis]);
    spec.shape.push_back(sizes[axis] < 0 ? 1 : static_cast<size_t>(sizes[axis]));
    if (sizes[axis] < 0 || (axis < signature.size() && signature[axis] < 0))
      spec.open_axes |= 1u << axis;
  }
  if (source.quantization() != nullptr)
    KERNSMITH_RETURN_IF_ERROR(ReadFormat(*source.quantization(), spec.format));
  return spec;
}

// What constants point to: the file, and whatever had to be decoded from it.
struct ConstantReader::Storage {
  std::shared_ptr<const void> file;
  std::deque<std::vector<int32_t>> zero_points;
  std::deque<std::vector<uint64_t>> dense;
  std::map<std::pair<const std::byte*, size_t>, std::vector<float>> widened_scales;
};

// Tensors may share one buffer or table, so a small file can ask for much work.
ConstantReader::ConstantReader(const ModelFile& file, std::shared_ptr<const void> owner)
    : file_(file),
      storage_(std::make_shared<Storage>(Storage{std::move(owner)})),
      budget_(SaturatingSum(size_t{64} << 20, SaturatingProduct({file.bytes.size(), 32}))) {}

Status ConstantReader::Spend(size_t bytes) {
  spent_ = SaturatingSum(spent_, bytes);
  if (spent_ <= budget_) return {};
  return Unsupported("the scales and decoded constants are past the limit of ", budget_, " bytes");
}

Status ConstantReader::ReadChannels(const Quantization& source, const TensorSpec& spec,
                                    ChannelQuantization& channels) {
  if (SizeOf(source.scale()) <= 1 || !HoldsCodes(spec.format.type)) return {};
  channels.scales = SpanOf(source.scale());
  KERNSMITH_RETURN_IF_ERROR(Spend(2 * channels.scales.size_bytes()));
  // Some converters give a vector the axis of the weights that it goes with.
  channels.axis = spec.shape.size() == 1 ? 0 : static_cast<size_t>(source.quantized_dimension());
  std::vector<int32_t> zero_points(std::min(SizeOf(source.zero_point()), channels.scales.size()));
  for (size_t i = 0; i < zero_points.size(); ++i) {
    KERNSMITH_ASSIGN_OR_RETURN(zero_points[i], ZeroPoint(source, i));
  }
  if (std::ranges::any_of(zero_points,
                          [&](int32_t zero) { return zero != spec.format.zero_point; })) {
    channels.zero_points = storage_->zero_points.emplace_back(std::move(zero_points));
  }
  return {};
}

Status ConstantReader::ReadBlocks(const SubGraph& graph, const BlockwiseQuantization& source,
                                  ChannelQuantization& channels) {
  KERNSMITH_RETURN_IF_ERROR(CheckKnownFields(&source, "BlockwiseQuantization"));
  if (SizeOf(source.block_shape()) > 0) return Unsupported("its block_shape is not supported");
  if (source.zero_points() >= 0)
    return Unsupported("its blocks have zero points, which is not supported");
  if (source.block_size() < 1) return InvalidArgument("its block size is ", source.block_size());
  if (static_cast<size_t>(source.scales()) >= SizeOf(graph.tensors())) {
    return InvalidArgument("the index ", source.scales(), " of its scales is out of range");
  }
  const Tensor& scales = *graph.tensors()->Get(source.scales());
  KERNSMITH_ASSIGN_OR_RETURN(const std::span<const std::byte> bytes,
                             file_.BufferAt(scales.buffer()));
  KERNSMITH_RETURN_IF_ERROR(Spend(2 * bytes.size()));
  channels.block_size = static_cast<size_t>(source.block_size());
  if (scales.type() == TensorType_FLOAT32) {
    channels.scales = {reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float)};
  } else if (scales.type() == TensorType_FLOAT16) {
    std::vector<float>& widened = storage_->widened_scales[{bytes.data(), bytes.size()}];
    const std::span halves(reinterpret_cast<const uint16_t*>(bytes.data()), bytes.size() / 2);
    if (widened.empty()) {
      widened.resize(halves.size());
      std::ranges::transform(halves, widened.begin(), WidenScale);
    }
    channels.scales = widened;
  }
  if (channels.scales.empty())
    return Unsupported("the scales of its blocks are not float16 or float32 constants");
  return {};
}

Result<std::optional<ConstantData>> ConstantReader::Read(const SubGraph& graph,
                                                         const Tensor& source,
                                                         const TensorSpec& spec) {
  if (source.external_buffer() != 0) return Unsupported("its data is in another file");
  ConstantData data = {.owner = storage_};
  KERNSMITH_ASSIGN_OR_RETURN(data.bytes, file_.BufferAt(source.buffer()));
  const Quantization* quantization = source.quantization();
  const BlockwiseQuantization* blocks =
      quantization == nullptr ? nullptr : quantization->details_as_BlockwiseQuantization();
  if (blocks != nullptr) {
    KERNSMITH_RETURN_IF_ERROR(ReadBlocks(graph, *blocks, data.channels));
  } else if (quantization != nullptr) {
    KERNSMITH_RETURN_IF_ERROR(ReadChannels(*quantization, spec, data.channels));
  }
  if (data.bytes.empty() && source.sparsity() == nullptr) {
    if (data.channels.scales.empty()) return std::optional<ConstantData>();
    return Unsupported("it has a scale for each channel, but is not constant");
  }

  const DataType type = spec.format.type;
  const size_t bytes = ByteSize(type, SaturatingProduct(spec.shape));
  // The builder may have to copy these.
  if (ElementSize(type) == 8 || type == DataType::kBool)
    KERNSMITH_RETURN_IF_ERROR(Spend(data.bytes.size()));
  if (source.sparsity() != nullptr) {
    if (ByteSize(type, 2) < 2 || bytes == 0)
      return Unsupported("it is sparse, and ", type, " ", spec.shape);
    KERNSMITH_RETURN_IF_ERROR(Spend(bytes));
    auto* dense = reinterpret_cast<std::byte*>(storage_->dense.emplace_back(bytes / 8 + 1).data());
    KERNSMITH_RETURN_IF_ERROR(
        Densify(*source.sparsity(), data.bytes, spec.shape, ElementSize(type), dense));
    data.bytes = {dense, bytes};
  }
  return std::optional(std::move(data));
}

}  // namespace kernsmith::tflite
