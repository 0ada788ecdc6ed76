#include "src/tflite/delegate/translate.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/tflite/custom_operators.h"
#include "src/tflite/schema_generated.h"
#include "src/tflite/versions.h"

namespace kernsmith::litert {
namespace {

constexpr int kFloat32 = 1, kUint8 = 3;
constexpr std::pair<int, DataType> kTypes[] = {
    {kFloat32, DataType::kFloat32}, {2, DataType::kInt32}, {kUint8, DataType::kUint8},
    {4, DataType::kInt64},          {6, DataType::kBool},  {7, DataType::kInt16},
    {8, DataType::kComplex64},      {9, DataType::kInt8},  {10, DataType::kFloat16},
    {16, DataType::kUint32},        {18, DataType::kInt4}, {19, DataType::kBfloat16},
    {20, DataType::kInt2},
};

// One member of an operator's struct of options. Each takes an int, but for a bool and a list.
struct Member {
  enum Kind { kInt, kFloat, kBool, kList, kPadding, kActivation, kIsOne, kIsTwo, kUnused };
  const char* attribute;
  Kind kind = kInt;
};

struct OptionsLayout {
  std::string_view operators;  // With a space on either side of each.
  std::vector<Member> members;
};

const OptionsLayout* LayoutOf(const std::string& op) {
  using enum Member::Kind;
  constexpr Member kPad = {"padding", kPadding}, kClamp = {"activation", kActivation};
  constexpr Member kStrideX = {"stride_width"}, kStrideY = {"stride_height"};
  constexpr Member kDilationX = {"dilation_width"}, kDilationY = {"dilation_height"};
  constexpr Member kAsymmetric = {"asymmetric_inputs", kBool}, kSkip = {"", kUnused};
  constexpr Member kCellClip = {"cell_clip", kFloat}, kTimeMajor = {"time_major", kBool};
  constexpr Member kProjectionClip = {"projection_clip", kFloat};
  constexpr Member kMerge = {"merge_outputs", kBool};
  static const OptionsLayout kLayouts[] = {
      {" CONV_2D ", {kPad, kStrideX, kStrideY, kClamp, kDilationX, kDilationY}},
      {" DEPTHWISE_CONV_2D ", {kPad, kStrideX, kStrideY, kSkip, kClamp, kDilationX, kDilationY}},
      {" TRANSPOSE_CONV ", {kPad, kStrideX, kStrideY, kClamp}},
      {" AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D ",
       {kPad, kStrideX, kStrideY, {"window_width"}, {"window_height"}, kClamp}},
      {" FULLY_CONNECTED ",
       {kClamp, {"shuffled_weights", kIsOne}, {"keep_dims", kBool}, kAsymmetric}},
      {" BATCH_MATMUL ", {{"transpose_left", kBool}, {"transpose_right", kBool}, kAsymmetric}},
      {" ADD SUB MUL DIV L2_NORMALIZATION ", {kClamp}},
      {" CONCATENATION ", {{"axis"}, kClamp}},
      {" SOFTMAX ", {{"beta", kFloat}}},
      {" LEAKY_RELU ", {{"alpha", kFloat}}},
      {" GELU ", {{"approximate", kBool}}},
      {" LOCAL_RESPONSE_NORMALIZATION ",
       {{"radius"}, {"bias", kFloat}, {"alpha", kFloat}, {"beta", kFloat}}},
      {" MEAN SUM REDUCE_MAX REDUCE_MIN REDUCE_PROD REDUCE_ANY REDUCE_ALL ",
       {{"keep_dims", kBool}}},
      {" CUMSUM ", {{"exclusive", kBool}, {"reverse", kBool}}},
      {" RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR ",
       {{"align_corners", kBool}, {"half_pixel_centers", kBool}}},
      {" RESHAPE ", {{"shape", kList}}},
      {" SQUEEZE ", {{"axes", kList}}},
      {" SPACE_TO_DEPTH DEPTH_TO_SPACE ", {{"block_size"}}},
      {" GATHER ", {{"axis"}, {"batch_dims"}}},
      {" SPLIT SPLIT_V ", {{"count"}}},
      {" PACK ", {kSkip, {"axis"}}},
      {" UNPACK ", {{"count"}, {"axis"}}},
      {" ONE_HOT ", {{"axis"}}},
      {" MIRROR_PAD ", {{"symmetric", kIsTwo}}},
      {" REVERSE_SEQUENCE ", {{"sequence_axis"}, {"batch_axis"}}},
      {" STRIDED_SLICE ",
       {{"begin_mask"},
        {"end_mask"},
        {"ellipsis_mask"},
        {"new_axis_mask"},
        {"shrink_axis_mask"},
        {"end_is_offset", kBool}}},
      {" LSTM ", {kClamp, kCellClip, kProjectionClip, {"basic_kernel", kIsOne}, kAsymmetric}},
      {" UNIDIRECTIONAL_SEQUENCE_LSTM ",
       {kClamp,
        kCellClip,
        kProjectionClip,
        kTimeMajor,
        kAsymmetric,
        {"diagonal_recurrence", kBool}}},
      {" BIDIRECTIONAL_SEQUENCE_LSTM ",
       {kClamp, kCellClip, kProjectionClip, kMerge, kTimeMajor, kAsymmetric}},
      {" RNN ", {kClamp, kAsymmetric}},
      {" UNIDIRECTIONAL_SEQUENCE_RNN ", {kTimeMajor, kClamp, kAsymmetric}},
      {" BIDIRECTIONAL_SEQUENCE_RNN ", {kTimeMajor, kClamp, kMerge, kAsymmetric}},
      {" SVDF ", {{"rank"}, kClamp, kAsymmetric}},
      // These only repeat the types of their tensors.
      {" ARG_MAX ARG_MIN CAST SHAPE ", {}},
  };
  const auto* layout = std::ranges::find_if(kLayouts, [&](const OptionsLayout& row) {
    return row.operators.find(" " + op + " ") != std::string_view::npos;
  });
  return layout == std::end(kLayouts) ? nullptr : layout;
}

class OptionsReader {
 public:
  explicit OptionsReader(const void* options) : bytes_(static_cast<const std::byte*>(options)) {}

  Status Read(const Member& member, Attributes& attributes) {
    constexpr Activation kClamps[] = {Activation::kNone, Activation::kRelu, Activation::kReluN1To1,
                                      Activation::kRelu6};
    constexpr int kTanh = 4;
    const auto add = [&](Attribute::Value value) {
      attributes.push_back({member.attribute, std::move(value)});
    };
    if (member.kind == Member::kFloat) {
      add(double{Next<float>()});
    } else if (member.kind == Member::kBool) {
      if (Next<uint8_t>() != 0) add(true);
    } else if (member.kind == Member::kList) {
      std::vector<int64_t> list(8);
      for (int64_t& element : list) element = Next<int32_t>();
      list.resize(std::clamp(Next<int32_t>(), 0, 8));
      if (!list.empty()) add(std::move(list));
    } else if (const auto value = Next<int32_t>(); member.kind == Member::kInt) {
      add(int64_t{value});
    } else if (member.kind == Member::kPadding) {
      if (value != 1 && value != 2) return Unsupported("its padding is of kind ", value);
      add(value == 1 ? Padding::kSame : Padding::kValid);
    } else if (member.kind == Member::kActivation && value == kTanh) {
      attributes.push_back({"tanh_activation", true});
    } else if (member.kind == Member::kActivation && value != 0) {
      if (static_cast<size_t>(value) >= std::size(kClamps))
        return Unsupported("its activation is of kind ", value);
      add(kClamps[value]);
    } else if ((member.kind == Member::kIsOne && value == 1) ||
               (member.kind == Member::kIsTwo && value == 2)) {
      add(true);
    }
    return {};
  }

 private:
  template <class T>
  T Next() {
    T value;
    offset_ = RoundUp(offset_, sizeof value) + sizeof value;
    std::memcpy(&value, bytes_ + offset_ - sizeof value, sizeof value);
    return value;
  }

  const std::byte* bytes_;
  size_t offset_ = 0;
};

// Files of TensorFlow 1 say uint8 for the int8 weights of a float layer.
bool HasMislabelledWeights(const Context& context, const NodeSpec& node) {
  if (node.outputs.empty() || context.tensors[node.outputs[0]].type != kFloat32) return false;
  return node.inputs.size() > 1 && node.inputs[1] != kNoTensor &&
         context.tensors[node.inputs[1]].type == kUint8;
}

// A quantized LSTM keeps the formats of its inner results in tensors that hold nothing.
void AddInnerFormats(const Context& context, const Node& node, Attributes& attributes) {
  if (node.intermediates == nullptr) return;
  std::vector<double> scales;
  std::vector<int64_t> zero_points;
  for (const int tensor : node.intermediates->elements()) {
    scales.push_back(context.tensors[tensor].scale);
    zero_points.push_back(context.tensors[tensor].zero_point);
  }
  if (std::ranges::all_of(scales, [](double scale) { return scale == 0; })) return;
  attributes.push_back({"intermediate_scales", std::move(scales)});
  attributes.push_back({"intermediate_zero_points", std::move(zero_points)});
}

}  // namespace

Shape ShapeOf(const Tensor& tensor) {
  if (tensor.sizes == nullptr) return {};
  return {tensor.sizes->elements().begin(), tensor.sizes->elements().end()};
}

Result<TensorId> AddTensor(const Tensor& tensor, GraphBuilder& builder, std::string variable_name) {
  const auto* type = std::ranges::find(kTypes, tensor.type, &std::pair<int, DataType>::first);
  if (type == std::end(kTypes)) return Unsupported("a tensor is of type ", tensor.type);
  if (tensor.sparsity != nullptr) return Unsupported("a tensor is sparse");
  if (tensor.quantization_kind > Tensor::kAffine) return Unsupported("a tensor has blocks");
  TensorSpec spec = {{type->second}, ShapeOf(tensor), tensor.name == nullptr ? "" : tensor.name};
  // LiteRT owns the data, so the builder need not copy it.
  ConstantData data = {
      {static_cast<const std::byte*>(tensor.data), tensor.bytes}, {}, std::make_shared<char>()};

  const bool holds_codes = ElementSize(type->second) == 1 || type->second == DataType::kInt16;
  if (tensor.quantization_kind == Tensor::kAffine && holds_codes &&
      type->second != DataType::kBool) {
    const std::span<const float> scales = tensor.quantization->scales->elements();
    const std::span<const int> zero_points = tensor.quantization->zero_points->elements();
    if (scales.empty() || zero_points.empty()) return Unsupported("a tensor has no scale");
    spec.format = {type->second, scales[0], zero_points[0]};
    if (scales.size() > 1) {
      data.channels = {spec.shape.size() == 1 ? 0 : static_cast<size_t>(tensor.quantization->axis),
                       scales};
    }
    if (std::ranges::count(zero_points, zero_points[0]) < std::ssize(zero_points)) {
      data.channels.zero_points = zero_points;
    }
  }
  if (tensor.allocation == Tensor::kConstant) return builder.AddConstant(spec, data);
  if (!data.channels.scales.empty()) return Unsupported("a result has a scale for each channel");
  if (variable_name.empty()) return builder.AddTensor(spec);
  spec.name = std::move(variable_name);
  return builder.AddVariable(spec);
}

std::string OperatorName(const Registration& kind) {
  if (kind.custom_name != nullptr) return "custom " + Quote(kind.custom_name);
  if (kind.builtin_code > tflite::BuiltinOperator_MAX) return Concat("builtin ", kind.builtin_code);
  return EnumNameBuiltinOperator(static_cast<tflite::BuiltinOperator>(kind.builtin_code));
}

Result<NodeSpec> TranslateNode(const Context& context, const Node& node, const Registration& kind) {
  const std::span<const int> inputs = node.inputs->elements(), outputs = node.outputs->elements();
  NodeSpec spec = {
      OperatorName(kind), {inputs.begin(), inputs.end()}, {outputs.begin(), outputs.end()}};
  if (kind.custom_name != nullptr) {
    spec.op = tflite::CustomOperatorName(kind.custom_name);
    if (spec.op.empty()) return Unsupported("kernsmith has no such operator");
    const std::span options(node.custom_options, static_cast<size_t>(node.custom_options_size));
    KERNSMITH_ASSIGN_OR_RETURN(spec.attributes, tflite::ReadCustomOptions(spec.op, options));
    return spec;
  }
  if (kind.version > tflite::NewestVersion(spec.op))
    return Unsupported("its version is ", kind.version);
  if (HasMislabelledWeights(context, spec)) return Unsupported("its hybrid weights are uint8");
  if (node.options == nullptr) return spec;
  const OptionsLayout* layout = LayoutOf(spec.op);
  if (layout == nullptr) return Unsupported("the delegate does not read its options");
  OptionsReader reader(node.options);
  for (const Member& member : layout->members) {
    KERNSMITH_RETURN_IF_ERROR(reader.Read(member, spec.attributes));
  }
  AddInnerFormats(context, node, spec.attributes);
  return spec;
}

}  // namespace kernsmith::litert
