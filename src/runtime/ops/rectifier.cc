// RELU, RELU6, RELU_N1_TO_1, RELU_0_TO_1 and LEAKY_RELU.

#include <cmath>

#include "src/operators/elementwise/as_tflite.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

std::unique_ptr<Operator> Rectifier(FloatRange range) {
  return UnaryOperator([range](Term x, const TensorFormat& output) {
    const bool alike = HasCodes(x.format) ? HasCodes(output) : x.type() == output.type;
    return alike ? Convert(x, output, range) : RefuseTypes({x}, output);
  });
}

class LeakyRelu final : public FormulaOperator {
 public:
  LeakyRelu() : FormulaOperator(1) {}

  Status ReadAttributes(CheckContext& node) override {
    node.Read("alpha", alpha_);
    return std::isfinite(alpha_) ? Status() : InvalidArgument("its alpha is ", alpha_);
  }

  Term Define(std::span<const Term> inputs, const TensorFormat& output) const override {
    const Term x = inputs[0];
    if (HasCodes(output) && x.copies_tflite()) {
      const double scale = x.format.scale;
      return MapCodes(x, output,
                      as_tflite::TwoSlopes(scale * alpha_ / output.scale, scale / output.scale));
    }
    const auto leaky = [alpha = alpha_](double v) { return v > 0 ? v : v * alpha; };
    return Apply({leaky, UnaryOperation::kLeakyRelu, {.scale = alpha_}}, x, output);
  }

 private:
  float alpha_ = 0;
};

}  // namespace

std::unique_ptr<Operator> MakeRelu() { return Rectifier({0, INFINITY}); }
std::unique_ptr<Operator> MakeRelu6() { return Rectifier({0, 6}); }
std::unique_ptr<Operator> MakeReluN1To1() { return Rectifier({-1, 1}); }
std::unique_ptr<Operator> MakeRelu0To1() { return Rectifier({0, 1}); }
std::unique_ptr<Operator> MakeLeakyRelu() { return std::make_unique<LeakyRelu>(); }

}  // namespace kernsmith
