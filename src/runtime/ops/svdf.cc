// SVDF.

#include "src/operators/recurrent/svdf.h"

#include <memory>

#include "src/base/sizes.h"
#include "src/runtime/operator.h"
#include "src/runtime/ops/recurrent_operands.h"

namespace kernsmith {
namespace {

using enum DataType;

enum SvdfInput : uint8_t { kFeatureWeights = 1, kTimeWeights, kSvdfBias, kSvdfState };

class SvdfOperator final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    node.ReadSize("rank", rank_);
    node.Read("activation", activation_);
    bool asymmetric = false;  // It changes nothing: float inputs are not quantized.
    node.Read("asymmetric_inputs", asymmetric);
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(3, 2));
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(), {kFloat32, kInt8}, "its input"));
    for (const size_t i : {kFeatureWeights, kTimeWeights, kSvdfBias}) {
      if (node.has_input(i)) KERNSMITH_RETURN_IF_ERROR(node.TakeForPacking(i, "weights"));
    }
    const DataType type = node.input().format.type;
    KERNSMITH_RETURN_IF_ERROR(ExpectOwnVariable(node, kSvdfState));
    KERNSMITH_RETURN_IF_ERROR(
        ExpectWritable(node.input(kSvdfState), type == kInt8 ? kInt16 : kFloat32, "its state"));
    return ExpectWritable(node.output(), type, "its output");
  }

  Status InferShapes(ShapeContext& node) const override {
    KERNSMITH_ASSIGN_OR_RETURN(const SvdfParams params, ParamsOf(node));
    const Shape& shape = node.input().shape;
    if (shape.size() != 2 || shape[1] != params.input_size) {
      return InvalidArgument("its input is ", shape, ", but its weights take rows of ",
                             params.input_size);
    }
    KERNSMITH_RETURN_IF_ERROR(
        ExpectStateSize(node.input(kSvdfState), shape[0], node.input(kTimeWeights).elements()));
    return node.SetOutputShape(Shape{shape[0], params.units});
  }

  Status Pack(const KernelContext& node) override {
    KERNSMITH_ASSIGN_OR_RETURN(const SvdfParams params, ParamsOf(node));
    KERNSMITH_ASSIGN_OR_RETURN(layer_, Svdf::Pack(params, node.choice()));
    return {};
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanSvdf(layer_, node.input().shape[0], kSvdfState);
  }

 private:
  Result<SvdfParams> ParamsOf(const NodeView& node) const {
    KERNSMITH_ASSIGN_OR_RETURN(const Shape features,
                               MatrixShape(node, kFeatureWeights, "the feature weights"));
    KERNSMITH_ASSIGN_OR_RETURN(const Shape times,
                               MatrixShape(node, kTimeWeights, "the time weights"));
    if (features[0] % rank_ != 0)
      return InvalidArgument("its rank of ", rank_, " does not divide its ", features[0],
                             " filters");
    SvdfParams params = {
        .input_size = features[1],
        .units = features[0] / rank_,
        .rank = rank_,
        .memory = times[1],
        .activation = activation_,
        .input = node.input().format,
        .output = node.output().format,
        .state = node.input(kSvdfState).format,
        .expected_batch = node.input(kSvdfState).elements() / SaturatingProduct(times)};
    const bool quantized = params.input.type == kInt8;
    const Shape time_shape = {features[0], params.memory};
    KERNSMITH_ASSIGN_OR_RETURN(params.feature_weights,
                               ReadWeights(node, kFeatureWeights, features, "the feature weights"));
    KERNSMITH_ASSIGN_OR_RETURN(
        params.time_weights,
        quantized ? ReadConstant(node, kTimeWeights, time_shape, {kInt16}, "the time weights")
                  : ReadWeights(node, kTimeWeights, time_shape, "the time weights"));
    if (node.has_input(kSvdfBias)) {
      KERNSMITH_ASSIGN_OR_RETURN(params.bias,
                                 ReadConstant(node, kSvdfBias, {params.units},
                                              {quantized ? kInt32 : kFloat32}, "the bias"));
    }
    return params;
  }

  size_t rank_ = 1;
  Activation activation_ = Activation::kNone;
  std::shared_ptr<const Svdf> layer_;
};

}  // namespace

std::unique_ptr<Operator> MakeSvdf() { return std::make_unique<SvdfOperator>(); }

}  // namespace kernsmith
