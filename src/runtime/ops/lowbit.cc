// LOWBIT_FULLY_CONNECTED and LOWBIT_BATCH_MATMUL: float rows times constant integer weights.

#include "src/runtime/ops/lowbit.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/operators/base/shapes.h"
#include "src/operators/lowbit/plan.h"

namespace kernsmith {
namespace {

constexpr size_t kInput = 0, kWeights = 1, kBias = 2;

bool IsLowbitType(DataType type) {
  return type == DataType::kInt8 || type == DataType::kInt4 || type == DataType::kInt2;
}

// The weights' last two axes are [columns, depth], or if `transposed` [depth, columns].
bool SuitsLowbitProduct(const Tensor& weights, bool transposed) {
  const ChannelQuantization& channels = weights.channels;
  const auto is_zero = [](int32_t zero_point) { return zero_point == 0; };
  if (!weights.is_constant || !IsLowbitType(weights.format.type) ||
      weights.format.zero_point != 0 || !std::ranges::all_of(channels.zero_points, is_zero)) {
    return false;
  }
  if (channels.block_size != 0) {
    return weights.format.type == DataType::kInt4 && !transposed &&
           channels.block_size % kChunkDepth == 0;
  }
  return channels.scales.empty() || channels.axis + (transposed ? 1 : 2) == weights.shape.size();
}

// Emits LOWBIT_`op`, or else `op` on dequantized weights.
void EmitProduct(CheckContext& node, std::string_view op, bool transposed,
                 std::vector<TensorId> inputs, TensorId output, Attributes attributes) {
  if (SuitsLowbitProduct(node.input(kWeights), transposed)) {
    return node.Emit(Concat("LOWBIT_", op), std::move(inputs), {output}, std::move(attributes));
  }
  const TensorId floats = node.AddResult({DataType::kFloat32});
  node.Emit("DEQUANTIZE", {std::exchange(inputs[kWeights], floats)}, {floats});
  node.Emit(op, std::move(inputs), {output}, std::move(attributes));
}

Attributes ReadFlags(CheckContext& node, std::initializer_list<const char*> names) {
  Attributes attributes;
  for (const char* name : names) {
    bool value = false;
    node.Read(name, value);
    attributes.push_back({name, value});
  }
  return attributes;
}

class LowbitOperator : public Operator {
 public:
  Status Pack(const KernelContext& node) override {
    KERNSMITH_ASSIGN_OR_RETURN(const LowbitWeights weights, WeightsOf(node));
    KERNSMITH_ASSIGN_OR_RETURN(product_, LowbitProduct::Pack(weights, node.choice()));
    operands_.symmetric =
        node.choice().requantization == Requantization::kTflite && !asymmetric_inputs_;
    return {};
  }

 protected:
  Status CheckOperands(CheckContext& node) {
    node.Read("asymmetric_inputs", asymmetric_inputs_);
    KERNSMITH_RETURN_IF_ERROR(
        node.ExpectType(node.input(kInput), {DataType::kFloat32}, "its input"));
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.output(), {DataType::kFloat32}, "its output"));
    if (!SuitsLowbitProduct(node.input(kWeights), transposed_)) {
      return Unsupported(
          "its weights must be constant int8, int4 or int2, with no zero point, and with "
          "scales for the whole, for each column or for blocks of int4");
    }
    return node.TakeForPacking(kWeights, "weights");
  }

  Result<LowbitWeights> WeightsOf(const NodeView& node) const {
    const Tensor& tensor = node.input(kWeights);
    const Shape& shape = tensor.shape;
    if (shape.size() < 2 || tensor.elements() == 0)
      return InvalidArgument("its weights cannot have shape ", shape);
    const std::span<const float> scales = tensor.channels.scales;
    return LowbitWeights{.type = tensor.format.type,
                         .matrices = SaturatingProduct(BatchAxes(tensor)),
                         .columns = shape.end()[transposed_ ? -1 : -2],
                         .depth = shape.end()[transposed_ ? -2 : -1],
                         .codes = tensor.data,
                         .transposed = transposed_,
                         .scales = scales.empty() ? std::span(&tensor.format.scale, 1) : scales,
                         .block = tensor.channels.block_size};
  }

  static Shape BatchAxes(const Tensor& matrices) {
    return {matrices.shape.begin(), matrices.shape.end() - 2};
  }

  bool transposed_ = false;
  bool asymmetric_inputs_ = false;
  LowbitProduct product_;
  LowbitOperands operands_;
};

class LowbitFullyConnected final : public LowbitOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 1));
    Activation activation = Activation::kNone;
    node.Read("activation", activation);
    node.Read("keep_dims", keep_dims_);
    operands_.min = ActivationRange(activation).min;
    operands_.max = ActivationRange(activation).max;
    KERNSMITH_RETURN_IF_ERROR(CheckOperands(node));
    if (!node.has_input(kBias)) return {};
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(kBias), {DataType::kFloat32}, "its bias"));
    return node.TakeForPacking(kBias, "bias");
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_RETURN_IF_ERROR(CheckConstantShapes(node));
    const Tensor& input = node.input();
    const size_t columns = node.input(kWeights).shape[0], depth = node.input(kWeights).shape[1];
    if (keep_dims_ ? input.shape.empty() || input.shape.back() != depth
                   : input.elements() % depth != 0) {
      return InvalidArgument("an input of shape ", input.shape, " does not make rows of ", depth);
    }
    Shape shape = keep_dims_ ? input.shape : Shape{input.elements() / depth, 0};
    shape.back() = columns;
    return node.SetOutputShape(shape);
  }

  Status Pack(const KernelContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(CheckConstantShapes(node));
    if (node.has_input(kBias)) {
      const auto* bias = static_cast<const float*>(node.input(kBias).data);
      bias_.assign(bias, bias + node.input(kBias).elements());
      operands_.addend = bias_.data();
    }
    return LowbitOperator::Pack(node);
  }

  StepResult Plan(const KernelContext& node) const override {
    LowbitOperands operands = operands_;
    operands.rows = node.input().elements() / product_.depth();
    return PlanLowbitProduct(product_, operands);
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.output().shape.size() > 1;
  }

 private:
  static Status CheckConstantShapes(const NodeView& node) {
    const Tensor& weights = node.input(kWeights);
    if (weights.shape.size() != 2 || weights.elements() == 0) {
      return InvalidArgument("its weights cannot have shape ", weights.shape);
    }
    if (node.has_input(kBias) && node.input(kBias).elements() != weights.shape[0]) {
      return InvalidArgument("its bias has shape ", node.input(kBias).shape, ", not [",
                             weights.shape[0], "]");
    }
    return {};
  }

  bool keep_dims_ = false;
  std::vector<float> bias_;
};

class LowbitBatchMatMul final : public LowbitOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    bool transpose_right = false;
    node.Read("transpose_left", transpose_left_);
    node.Read("transpose_right", transpose_right);
    transposed_ = !transpose_right;
    return CheckOperands(node);
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const LowbitWeights weights, WeightsOf(node));
    const Tensor& input = node.input();
    if (input.shape.size() < 2 || input.shape.end()[transpose_left_ ? -2 : -1] != weights.depth) {
      return InvalidArgument("an input of shape ", input.shape,
                             " does not have the weights' depth, ", weights.depth);
    }
    KERNSMITH_ASSIGN_OR_RETURN(Shape shape,
                               BroadcastShapes(BatchAxes(input), BatchAxes(node.input(kWeights))));
    shape.insert(shape.end(), {Rows(input), weights.columns});
    return node.SetOutputShape(shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    LowbitOperands operands = operands_;
    operands.rows = Rows(node.input());
    return PlanLowbitProducts(
        product_, operands,
        {BatchAxes(node.input()), BatchAxes(node.input(kWeights)), transpose_left_});
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.output().shape.size() > 2 && node.BroadcastsApart();
  }

 private:
  size_t Rows(const Tensor& input) const { return input.shape.end()[transpose_left_ ? -1 : -2]; }

  bool transpose_left_ = false;
};

}  // namespace

bool IsDynamicallyQuantized(const NodeView& node) {
  if (!node.has_input(kInput) || !node.has_input(kWeights)) return false;
  const DataType type = node.input(kWeights).format.type;
  return node.input(kInput).format.type == DataType::kFloat32 &&
         (IsLowbitType(type) || type == DataType::kUint8);
}

Status LowerToLowbitFullyConnected(CheckContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 1));
  Attributes attributes = ReadFlags(node, {"keep_dims", "asymmetric_inputs"});
  Activation activation = Activation::kNone;
  node.Read("activation", activation);
  std::vector<TensorId> inputs = node.input_ids();
  const TensorId output = node.output_ids()[0];
  if (!node.has_input(kBias) || node.input(kBias).is_constant) {
    attributes.push_back({"activation", activation});
    EmitProduct(node, "FULLY_CONNECTED", false, std::move(inputs), output, std::move(attributes));
    return {};
  }
  const TensorId sums = node.AddResult({DataType::kFloat32});
  EmitProduct(node, "FULLY_CONNECTED", false, {inputs[kInput], inputs[kWeights]}, sums,
              std::move(attributes));
  node.Emit("ADD", {sums, inputs[kBias]}, {output}, {{"activation", activation}});
  return {};
}

Status LowerToLowbitBatchMatMul(CheckContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
  bool transpose_right = false;
  node.Read("transpose_right", transpose_right);
  Attributes attributes = ReadFlags(node, {"transpose_left", "asymmetric_inputs"});
  attributes.push_back({"transpose_right", transpose_right});
  EmitProduct(node, "BATCH_MATMUL", !transpose_right, node.input_ids(), node.output_ids()[0],
              std::move(attributes));
  return {};
}

std::unique_ptr<Operator> MakeLowbitFullyConnected() {
  return std::make_unique<LowbitFullyConnected>();
}
std::unique_ptr<Operator> MakeLowbitBatchMatmul() { return std::make_unique<LowbitBatchMatMul>(); }

}  // namespace kernsmith
