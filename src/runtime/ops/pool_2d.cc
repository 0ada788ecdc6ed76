// AVERAGE_POOL_2D, MAX_POOL_2D and L2_POOL_2D; and MediaPipe's max pool that can be undone.

#include <cmath>

#include "src/base/sizes.h"
#include "src/operators/base/rescales.h"
#include "src/operators/pooling/pool.h"
#include "src/operators/pooling/unpool.h"
#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

PoolParams ReadParams(CheckContext& node) {
  PoolParams params;
  node.ReadSize("window_height", params.window_height);
  node.ReadSize("window_width", params.window_width);
  node.ReadSize("stride_height", params.stride_height);
  node.ReadSize("stride_width", params.stride_width);
  node.Read("padding", params.padding);
  node.Read("activation", params.activation);
  return params;
}

bool HasOnlyFloats(const NodeView& node) {
  bool floats = true;
  for (size_t i = 0; i < node.input_count(); ++i)
    floats &= node.input(i).format.type == DataType::kFloat32;
  for (size_t i = 0; i < node.output_count(); ++i)
    floats &= node.output(i).format.type == DataType::kFloat32;
  return floats;
}

class Pool : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    params_ = ReadParams(node);
    if (HoldsHalves(node.input())) return node.LowerToFloat32();
    return CheckFormatsOfOneKind(node.input().format, node.output().format);
  }

  Status InferShapes(ShapeContext& node) const final {
    for (size_t i = 0; i < node.output_count(); ++i) {
      KERNSMITH_RETURN_IF_ERROR(
          node.SetOutputShape(PoolOutputShape(node.input().shape, params_), i));
    }
    return {};
  }

  bool KeepsItemsApart(const BatchContext& /*node*/) const final { return true; }

 protected:
  PoolParams params_;
};

class AveragePool2d final : public Pool {
  StepResult Plan(const KernelContext& node) const override {
    const Tensor& input = node.input();
    return PlanAveragePool(input.shape, params_, input.format, node.output().format,
                           input.declared_type, node.choice());
  }
};

class MaxPool2d final : public Pool {
  StepResult Plan(const KernelContext& node) const override {
    const Tensor& input = node.input();
    return PlanMaxPool(input.shape, params_, input.format, node.output().format, node.choice());
  }
};

// The root of the average square.
class L2Pool2d final : public LoweredOperator {
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    const PoolParams params = ReadParams(node);
    if (!HasOnlyFloats(node)) return node.LowerToFloat32();
    // A root is not negative, so an activation only caps it; which is to cap its square.
    const float cap = ActivationRange(params.activation).max;
    const TensorId input = node.input_ids()[0], squares = node.AddResult({});
    TensorId averages = node.AddResult({});
    node.Emit("MUL", {input, input}, {squares});
    node.Emit("AVERAGE_POOL_2D", {squares}, {averages},
              {{"window_height", static_cast<int64_t>(params.window_height)},
               {"window_width", static_cast<int64_t>(params.window_width)},
               {"stride_height", static_cast<int64_t>(params.stride_height)},
               {"stride_width", static_cast<int64_t>(params.stride_width)},
               {"padding", params.padding}});
    if (std::isfinite(cap)) {
      const TensorId uncapped = std::exchange(averages, node.AddResult({}));
      node.Emit("MINIMUM", {uncapped, node.AddFloat(cap * cap)}, {averages});
    }
    node.Emit("SQRT", {averages}, node.output_ids());
    return {};
  }
};

// Output 1 has each maximum's place in its window.
class MaxPoolingWithArgmax2d final : public Pool {
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1, 0, 2));
    params_ = ReadParams(node);
    return HasOnlyFloats(node) ? Status() : node.LowerToFloat32();
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanArgMaxPool(node.input().shape, params_, node.choice());
  }
};

// Takes those two outputs. Its windows tile its output, so the padding does not matter.
class MaxUnpooling2d final : public Operator {
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    params_ = ReadParams(node);
    if (params_.window_height != params_.stride_height ||
        params_.window_width != params_.stride_width || params_.activation != Activation::kNone) {
      return Unsupported("its strides must be its window's sizes, and it takes no activation");
    }
    return HasOnlyFloats(node) ? Status() : node.LowerToFloat32();
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_RETURN_IF_ERROR(ExpectImage(node.input()));
    const Shape& in = node.input().shape;
    if (node.input(1).shape != in) {
      return InvalidArgument("indices of shape ", node.input(1).shape, " do not suit ", in);
    }
    return node.SetOutputShape(Shape{in[0], SaturatingProduct({in[1], params_.window_height}),
                                     SaturatingProduct({in[2], params_.window_width}), in[3]});
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanMaxUnpool(node.input().shape, params_.window_height, params_.window_width,
                         node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.is_batched(0) && node.is_batched(1);
  }

  PoolParams params_;
};

}  // namespace

std::unique_ptr<Operator> MakeAveragePool2d() { return std::make_unique<AveragePool2d>(); }
std::unique_ptr<Operator> MakeMaxPool2d() { return std::make_unique<MaxPool2d>(); }
std::unique_ptr<Operator> MakeL2Pool2d() { return std::make_unique<L2Pool2d>(); }
std::unique_ptr<Operator> MakeMaxPoolingWithArgmax2d() {
  return std::make_unique<MaxPoolingWithArgmax2d>();
}
std::unique_ptr<Operator> MakeMaxUnpooling2d() { return std::make_unique<MaxUnpooling2d>(); }

}  // namespace kernsmith
