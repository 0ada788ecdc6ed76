// NORM: layer norm, RMS norm or instance norm, with an optional scale and shift.

#include "src/operators/reduce/norm.h"

#include <algorithm>
#include <cmath>

#include "src/operators/reduce/reduction.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

class NormOperator final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1, 2));
    node.Read("axes", axes_);
    node.Read("centers", centers_);
    node.Read("variance_factor", variance_factor_);
    node.Read("epsilon", epsilon_);
    node.Read("rank", rank_);
    node.Read("statistics_shape", statistics_shape_);
    if (!(variance_factor_ > 0) || !(epsilon_ >= 0)) {
      return InvalidArgument("its variance_factor must be above 0, and its epsilon not below");
    }
    for (size_t i = 0; i < node.input_count(); ++i) {
      if (!node.has_input(i)) continue;
      KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(i), {DataType::kFloat32}, "an input"));
    }
    Activation activation = Activation::kNone;
    node.Read("activation", activation);
    if (activation != Activation::kNone) LowerActivation(node, activation);
    return node.ExpectOutputsLike();
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& shape = node.input().shape;
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<size_t> axes, Axes(shape));
    KERNSMITH_ASSIGN_OR_RETURN(const Shape statistics,
                               ReducedShape(shape, axes, /*keep_axes=*/true));
    if ((rank_ != 0 && rank_ != std::ssize(shape)) ||
        (!statistics_shape_.empty() &&
         statistics != Shape(statistics_shape_.begin(), statistics_shape_.end()))) {
      return InvalidArgument("the model's norm was not written for an input of shape ", shape);
    }
    KERNSMITH_RETURN_IF_ERROR(ViewOfNorm(shape, axes).status());
    for (size_t i = 1; i < node.input_count(); ++i) {
      if (node.has_input(i))
        KERNSMITH_RETURN_IF_ERROR(CheckNormWeights(shape, axes, node.input(i).shape));
    }
    return node.SetOutputShape(shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const std::vector<size_t> axes, Axes(node.input().shape));
    KERNSMITH_ASSIGN_OR_RETURN(const AxisView view, ViewOfNorm(node.input().shape, axes));
    const NormParams params = {centers_, static_cast<float>(view.size) / variance_factor_,
                               epsilon_};
    return PlanNorm(view, params, node.has_input(1), node.has_input(2), node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    const Result<std::vector<size_t>> axes = Axes(node.input().shape);
    const auto is_short = [&](size_t i) {
      return !node.has_input(i) || node.input(i).shape.size() < node.input().shape.size() ||
             node.input(i).shape[0] == 1;
    };
    return node.OnlyBatched() && statistics_shape_.empty() && axes.ok() &&
           std::ranges::count(*axes, 0) == 0 && node.input().shape.size() > 1 && is_short(1) &&
           is_short(2);
  }

 private:
  void LowerActivation(CheckContext& node, Activation activation) const {
    const TensorId normal = node.AddResult({});
    node.Emit("NORM", node.input_ids(), {normal},
              {{"axes", axes_},
               {"centers", centers_},
               {"variance_factor", double{variance_factor_}},
               {"epsilon", double{epsilon_}},
               {"rank", rank_},
               {"statistics_shape", statistics_shape_}});
    const char* clamp = activation == Activation::kRelu    ? "RELU"
                        : activation == Activation::kRelu6 ? "RELU6"
                                                           : "RELU_N1_TO_1";
    node.Emit(clamp, {normal}, node.output_ids());
  }

  Result<std::vector<size_t>> Axes(const Shape& shape) const {
    std::vector<size_t> axes;
    for (const int64_t listed : axes_) {
      KERNSMITH_ASSIGN_OR_RETURN(axes.emplace_back(), ResolveAxis(listed, shape.size()));
    }
    return axes;
  }

  std::vector<int64_t> axes_ = {-1};
  bool centers_ = true;
  float variance_factor_ = 1;
  float epsilon_ = 1e-5f;
  // What the nodes that this one replaces took for granted, if anything.
  int64_t rank_ = 0;
  std::vector<int64_t> statistics_shape_;
};

}  // namespace

std::unique_ptr<Operator> MakeNorm() { return std::make_unique<NormOperator>(); }

}  // namespace kernsmith
