// BATCH_MATMUL, and a fully connected layer whose weights are computed.

#include "src/operators/matmul/batch_matmul.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/operators/base/shapes.h"
#include "src/runtime/operator.h"
#include "src/runtime/ops/lowbit.h"

namespace kernsmith {
namespace {

// Fewer columns would leave most of a panel empty.
constexpr size_t kLeastPackedColumns = 8;

// Whether the step takes these types as they are.
bool HasOneKindOfNumber(const NodeView& node) {
  const auto all = [&](auto is) {
    return is(node.input(0).format) && is(node.input(1).format) && is(node.output().format);
  };
  return all([](const TensorFormat& format) { return format.type == DataType::kFloat32; }) ||
         all([](const TensorFormat& format) { return IsQuantized(format.type); }) ||
         all([](const TensorFormat& format) {
           return IsInt16Codes(format) && format.zero_point == 0;
         });
}

// Any other mixture of real numbers is multiplied as floats.
Status LowerOtherTypes(CheckContext& node) {
  const Tensor* operands[] = {&node.input(0), &node.input(1), &node.output()};
  for (const Tensor* operand : operands) {
    const DataType type = operand->format.type;
    if (type != DataType::kFloat32 && type != DataType::kFloat16 && type != DataType::kBfloat16 &&
        !IsQuantized(type) && !IsInt16Codes(operand->format)) {
      return Unsupported("it multiplies floats or quantized numbers, not ", operand->declared_type);
    }
  }
  return node.LowerToFloat32();
}

Status ReadAxes(CheckContext& node, const char* name, std::vector<size_t>& axes) {
  std::vector<int64_t> given;
  node.Read(name, given);
  axes.resize(std::min(given.size(), kMaxRank));
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(given, std::vector<int64_t>(axes.begin(), axes.end()))) {
    return InvalidArgument("its ", name, " are no permutation");
  }
  axes.assign(given.begin(), given.end());
  return {};
}

// An input, and how the product sees it.
struct Factor {
  bool transposed = false;
  std::vector<size_t> axes;  // Of a TRANSPOSE that was folded in, if any.

  Result<MatrixStack> Stack(const Tensor& tensor) const {
    if (tensor.shape.size() < 2) {
      return InvalidArgument("its inputs must have two axes or more, not shape ", tensor.shape);
    }
    const size_t rank = tensor.shape.size();
    if (!axes.empty() &&
        (axes.size() != rank || std::max(axes[rank - 2], axes[rank - 1]) != rank - 1)) {
      return InvalidArgument("it cannot transpose an input of shape ", tensor.shape, " by ", axes);
    }
    const MatrixStack stack = MatrixStack::Of(tensor.format, tensor.shape, axes);
    return transposed ? stack.Transposed() : stack;
  }
};

Shape BatchAxes(const MatrixStack& stack) { return {stack.shape.begin(), stack.shape.end() - 2}; }

class BatchMatMul final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    if (IsDynamicallyQuantized(node)) return LowerToLowbitBatchMatMul(node);
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    bool asymmetric = false;  // Only for inputs that are quantized as they run.
    node.Read("asymmetric_inputs", asymmetric);
    node.Read("transpose_left", a_.transposed);
    node.Read("transpose_right", b_.transposed);
    KERNSMITH_RETURN_IF_ERROR(ReadAxes(node, "left_axes", a_.axes));
    KERNSMITH_RETURN_IF_ERROR(ReadAxes(node, "right_axes", b_.axes));
    KERNSMITH_RETURN_IF_ERROR(ReadAxes(node, "output_axes", output_axes_));
    if (!HasOneKindOfNumber(node)) return LowerOtherTypes(node);
    KERNSMITH_RETURN_IF_ERROR(CheckOutputFormat(node.output().format));

    const Tensor& b = node.input(1);
    const bool is_narrow =
        b.shape.size() >= 2 && b.shape.end()[b_.transposed ? -2 : -1] < kLeastPackedColumns;
    packs_b_ = b.is_constant && b.format.type != DataType::kInt16 && b_.axes.empty() && !is_narrow;
    return packs_b_ ? node.TakeForPacking(1, "its second input") : Status();
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const MatrixStack a, a_.Stack(node.input(0)));
    KERNSMITH_ASSIGN_OR_RETURN(const MatrixStack b, b_.Stack(node.input(1)));
    if (a.shape.back() != b.shape.end()[-2]) {
      return InvalidArgument("shapes ", node.input(0).shape, " and ", node.input(1).shape,
                             " have depths ", a.shape.back(), " and ", b.shape.end()[-2],
                             ", which must be equal");
    }
    KERNSMITH_ASSIGN_OR_RETURN(Shape shape, BroadcastShapes(BatchAxes(a), BatchAxes(b)));
    shape.insert(shape.end(), {a.shape.end()[-2], b.shape.back()});
    if (output_axes_.empty()) return node.SetOutputShape(shape);
    if (output_axes_.size() != shape.size() || output_axes_.back() != shape.size() - 1) {
      return InvalidArgument("it cannot transpose a product of shape ", shape, " by ",
                             output_axes_);
    }
    return node.SetOutputShape(MatrixStack::Of({}, shape, output_axes_).shape);
  }

  Status Pack(const KernelContext& node) override {
    const Tensor& constant = node.input(1);
    if (!packs_b_ || constant.elements() == 0) return {};
    KERNSMITH_ASSIGN_OR_RETURN(const MatrixStack b, b_.Stack(constant));
    const size_t rows = std::max<size_t>(node.input(0).elements() / b.shape.end()[-2], 1);
    KERNSMITH_ASSIGN_OR_RETURN(
        packed_b_, PackMatrices(node.input(0).format, rows, b, constant.data, node.choice()));
    return {};
  }

  StepResult Plan(const KernelContext& node) const override {
    // The product's axis `output_axes_[i]` is stored as axis i.
    std::vector<size_t> stored_axes(output_axes_.size());
    for (size_t i = 0; i < stored_axes.size(); ++i) stored_axes[output_axes_[i]] = i;
    return PlanBatchMatMul(
        {.a = *a_.Stack(node.input(0)),
         .b = *b_.Stack(node.input(1)),
         .output = MatrixStack::Of(node.output().format, node.output().shape, stored_axes),
         .packed_b = packs_b_ ? &packed_b_ : nullptr},
        node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    const auto moves_first = [](const std::vector<size_t>& axes) {
      return !axes.empty() && axes[0] != 0;
    };
    if (moves_first(a_.axes) || moves_first(b_.axes) || moves_first(output_axes_)) return false;
    const Shape& output = node.output().shape;
    if (output.size() == 2) return node.OnlyBatched(0) && !a_.transposed;
    for (const size_t i : {0, 1}) {
      const Shape& shape = node.input(i).shape;
      const bool spans_first = shape.size() == output.size();
      if (node.is_batched(i) ? !spans_first || shape[0] != output[0]
                             : spans_first && shape[0] != 1) {
        return false;
      }
    }
    return true;
  }

 private:
  Factor a_;
  Factor b_;
  std::vector<size_t> output_axes_;
  bool packs_b_ = false;
  PackedMatrices packed_b_;
};

class VariableFullyConnected final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 1));
    node.Read("activation", activation_);
    node.Read("keep_dims", keep_dims_);
    if (!HasOneKindOfNumber(node)) return LowerOtherTypes(node);
    KERNSMITH_RETURN_IF_ERROR(CheckOutputFormat(node.output().format));
    if (!node.has_input(2)) return {};
    DataType bias = node.output().format.type;
    if (bias != DataType::kFloat32) bias = IsQuantized(bias) ? DataType::kInt32 : DataType::kInt64;
    return node.ExpectType(node.input(2), {bias}, "its bias");
  }

  Status InferShapes(ShapeContext& node) const override {
    const Tensor& input = node.input(0);
    const Shape& weights = node.input(1).shape;
    if (weights.size() != 2) return InvalidArgument("its weights cannot have shape ", weights);
    const size_t depth = weights[1];
    if (keep_dims_ ? input.shape.empty() || input.shape.back() != depth
                   : input.elements() % depth != 0) {
      return InvalidArgument("an input of shape ", input.shape, " does not make rows of ", depth);
    }
    if (node.has_input(2) && node.input(2).elements() != weights[0]) {
      return InvalidArgument("its bias has shape ", node.input(2).shape, ", not [", weights[0],
                             "]");
    }
    Shape shape = keep_dims_ ? input.shape : Shape{input.elements() / depth, 0};
    shape.back() = weights[0];
    return node.SetOutputShape(shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    const Tensor& weights = node.input(1);
    const size_t rows = node.input(0).elements() / weights.shape[1];
    return PlanBatchMatMul(
        {.a = MatrixStack::Of(node.input(0).format, Shape{rows, weights.shape[1]}),
         .b = MatrixStack::Of(weights.format, weights.shape).Transposed(),
         .output = MatrixStack::Of(node.output().format, Shape{rows, weights.shape[0]}),
         .has_bias = node.has_input(2),
         .activation = activation_},
        node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.OnlyBatched(0) && (!keep_dims_ || node.input(0).shape.size() > 1);
  }

 private:
  Activation activation_ = Activation::kNone;
  bool keep_dims_ = false;
};

}  // namespace

std::unique_ptr<Operator> MakeBatchMatmul() { return std::make_unique<BatchMatMul>(); }

std::unique_ptr<Operator> MakeVariableFullyConnected() {
  return std::make_unique<VariableFullyConnected>();
}

}  // namespace kernsmith
