// QUANTIZE, DEQUANTIZE and FAKE_QUANT.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "src/operators/elementwise/dequantize_weights.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

class Dequantize final : public FormulaOperator {
 public:
  Dequantize() : FormulaOperator(1) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    if (!HasWeightFormat(node.input())) return FormulaOperator::Check(node);
    using enum DataType;
    node.AllowWeightFormat(0);
    KERNSMITH_RETURN_IF_ERROR(
        node.ExpectType(node.input(), {kInt8, kUint8, kInt16, kInt32, kInt4, kInt2}, "its input"));
    return node.ExpectType(node.output(), {kFloat32}, "its output");
  }

  StepResult Plan(const KernelContext& node) const override {
    const Tensor& input = node.input();
    if (!HasWeightFormat(input)) return FormulaOperator::Plan(node);
    return PlanDequantizeWeights(input.shape, input.format, input.channels);
  }

  Term Define(std::span<const Term> inputs, const TensorFormat& output) const override {
    return IsFloat(output.type) ? Convert(inputs[0], output) : RefuseTypes({inputs[0]}, output);
  }

 private:
  static bool HasWeightFormat(const Tensor& tensor) {
    const DataType type = tensor.format.type;
    return !tensor.channels.scales.empty() || type == DataType::kInt4 || type == DataType::kInt2;
  }
};

// Rounds floats to a grid over about [min, max], moved so that 0 lies on it.
class FakeQuant final : public FormulaOperator {
 public:
  FakeQuant() : FormulaOperator(1) {}

  Status ReadAttributes(CheckContext& node) override {
    float min = 0, max = 0;
    int64_t bits = 0;
    bool narrow_range = false;
    node.Read("min", min);
    node.Read("max", max);
    node.Read("bits", bits);
    node.Read("narrow_range", narrow_range);
    if (bits < 2 || bits > 16) return InvalidArgument("it has ", bits, " bits, not 2 to 16");
    const auto steps = static_cast<float>((1 << bits) - (narrow_range ? 2 : 1));
    scale_ = (max - min) / steps;
    if (!std::isnormal(scale_) || scale_ < 0)
      return InvalidArgument("from ", min, " to ", max, " is not a range");
    const auto zero = static_cast<float>(RoundHalfAway(std::clamp(-min / scale_, 0.0f, steps)));
    range_ = {-zero * scale_, (steps - zero) * scale_};
    return {};
  }

  Term Define(std::span<const Term> inputs, const TensorFormat& output) const override {
    const Term x = inputs[0];
    if (x.type() != DataType::kFloat32) return RefuseTypes({x}, output);
    const auto snap = [min = range_.min, scale = scale_, inverse = 1 / scale_](float v) {
      if (std::isnan(v)) return v;
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative.
      return static_cast<float>(static_cast<int32_t>(double{(v - min) * inverse} + 0.5)) * scale +
             min;
    };
    return x.builder->Call(PlainLoop<float, float>(snap, 1), {Convert(x, {}, range_)}, {});
  }

 private:
  FloatRange range_ = {};
  float scale_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeQuantize() {
  return UnaryOperator([](Term x, const TensorFormat& output) {
    return HasCodes(output) ? Convert(x, output) : RefuseTypes({x}, output);
  });
}

std::unique_ptr<Operator> MakeDequantize() { return std::make_unique<Dequantize>(); }
std::unique_ptr<Operator> MakeFakeQuant() { return std::make_unique<FakeQuant>(); }

}  // namespace kernsmith
