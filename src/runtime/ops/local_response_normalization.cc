// LOCAL_RESPONSE_NORMALIZATION, and the WINDOW_SUM that it is lowered onto.

#include <algorithm>

#include "src/operators/reduce/window_sum.h"
#include "src/runtime/ops/row_operator.h"

namespace kernsmith {
namespace {

// x * (bias + alpha * the sum of the neighbours' squares) ^ -beta
class LocalResponseNormalization final : public LoweredOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    int64_t radius = 0;
    float bias = 0, alpha = 0, beta = 0;
    node.Read("radius", radius);
    node.Read("bias", bias);
    node.Read("alpha", alpha);
    node.Read("beta", beta);
    if (node.input().format.type != DataType::kFloat32 ||
        node.output().format.type != DataType::kFloat32) {
      return node.LowerToFloat32();
    }
    const auto emit = [&](const char* op, std::vector<TensorId> inputs,
                          Attributes attributes = {}) {
      const TensorId result = node.AddResult({});
      node.Emit(op, std::move(inputs), {result}, std::move(attributes));
      return result;
    };
    const TensorId x = node.input_ids()[0];
    const TensorId sums = emit("WINDOW_SUM", {emit("MUL", {x, x})}, {{"radius", radius}});
    const TensorId scaled = emit("MUL", {sums, node.AddFloat(alpha)});
    const TensorId base = emit("ADD", {scaled, node.AddFloat(bias)});
    node.Emit("MUL", {x, emit("POW", {base, node.AddFloat(-beta)})}, node.output_ids());
    return {};
  }
};

class WindowSumOperator final : public RowOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(), {DataType::kFloat32}, "its input"));
    node.Read("radius", radius_);
    if (radius_ < 0 || radius_ > INT32_MAX) return InvalidArgument("its radius is ", radius_);
    return node.ExpectOutputsLike();
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanWindowSum(node.input().shape, static_cast<size_t>(radius_),
                         node.choice().requantization == Requantization::kTflite);
  }

 private:
  int64_t radius_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeLocalResponseNormalization() {
  return std::make_unique<LocalResponseNormalization>();
}
std::unique_ptr<Operator> MakeWindowSum() { return std::make_unique<WindowSumOperator>(); }

}  // namespace kernsmith
