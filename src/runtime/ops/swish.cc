// The activations that multiply their input by a gate: HARD_SWISH, SWISH and GELU.

#include <algorithm>
#include <cmath>

#include "src/operators/elementwise/as_tflite.h"
#include "src/operators/elementwise/portable_math.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

// x * logistic(linear * x + cubic * x^3).
Curve SwishCurve(float linear, float cubic) {
  const auto real = [=](double x) { return x * portable::Logistic(x * (linear + cubic * x * x)); };
  const bool is_silu = linear == 1 && cubic == 0;
  return {real,
          is_silu ? UnaryOperation::kSilu : UnaryOperation::kCubicSwish,
          {.scale = linear, .cubic = cubic}};
}

class Swish final : public FormulaOperator {
 public:
  Swish() : FormulaOperator(1) {}

  Status ReadAttributes(CheckContext& node) override {
    node.Read("linear", linear_);
    node.Read("cubic", cubic_);
    if (linear_ >= 0 && cubic_ >= 0 && std::isfinite(linear_ + cubic_)) return {};
    return InvalidArgument("its coefficients must be finite and not negative");
  }

  Term Define(std::span<const Term> inputs, const TensorFormat& output) const override {
    return Apply(SwishCurve(linear_, cubic_), inputs[0], output);
  }

 private:
  float linear_ = 1;
  float cubic_ = 0;
};

class Gelu final : public FormulaOperator {
 public:
  Gelu() : FormulaOperator(1) {}

  Status ReadAttributes(CheckContext& node) override {
    node.Read("approximate", approximate_);
    return {};
  }

  Term Define(std::span<const Term> inputs, const TensorFormat& output) const override {
    // The form with tanh, since (1 + tanh t) / 2 is logistic(2 t).
    constexpr float kLinear = 1.59576912f;  // 2 sqrt(2 / pi).
    const auto exact = [](double x) { return x * portable::NormalDistribution(x); };
    Curve curve = approximate_ ? SwishCurve(kLinear, kLinear * 0.044715f)
                               : Curve{exact, UnaryOperation::kGelu};
    curve.tflite_interpolates = true;
    return Apply(curve, inputs[0], output);
  }

 private:
  bool approximate_ = false;
};

}  // namespace

std::unique_ptr<Operator> MakeHardSwish() {
  return UnaryOperator([](Term x, const TensorFormat& output) {
    if (IsQuantized(x.type()) && x.copies_tflite()) {
      return MapCodes(x, output, as_tflite::HardSwish(x.format, output));
    }
    const auto real = [](double v) { return v * std::clamp(v + 3, 0.0, 6.0) / 6; };
    return Apply({real, UnaryOperation::kHardSwish}, x, output);
  });
}

std::unique_ptr<Operator> MakeSwish() { return std::make_unique<Swish>(); }
std::unique_ptr<Operator> MakeGelu() { return std::make_unique<Gelu>(); }

}  // namespace kernsmith
