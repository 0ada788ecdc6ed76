// EXP, LOG, SIN, COS, SQUARE, SQRT and RSQRT.

#include <cmath>

#include "src/operators/elementwise/arithmetic.h"
#include "src/operators/elementwise/portable_math.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {

using enum UnaryOperation;

std::unique_ptr<Operator> MakeExp() {
  return CurveOperator({.real = portable::Exp, .operation = kExp, .tflite_interpolates = true});
}
std::unique_ptr<Operator> MakeLog() {
  return CurveOperator({.real = portable::Log, .operation = kLog, .tflite_interpolates = true});
}
std::unique_ptr<Operator> MakeSin() { return CurveOperator({portable::Sin, kSin}); }
std::unique_ptr<Operator> MakeCos() { return CurveOperator({portable::Cos, kCos}); }

std::unique_ptr<Operator> MakeSquare() {
  return UnaryOperator([](Term x, const TensorFormat& output) {
    if (IsPlainInteger(output)) return Combine(BinaryOp::kMultiply, x, x, output);
    return Apply({[](double v) { return v * v; }, kSquare}, x, output);
  });
}

std::unique_ptr<Operator> MakeSqrt() {
  return UnaryOperator([](Term x, const TensorFormat& output) {
    if (HasCodes(output) && x.copies_tflite()) {
      // TensorFlow Lite cuts the root toward zero.
      return MapCodes(x, output, [from = x.format.scale, to = output.scale](int32_t steps) {
        return RoundSteps(std::trunc(std::sqrt(from * static_cast<float>(steps)) / to));
      });
    }
    return Apply({[](double v) { return std::sqrt(v); }, kSqrt}, x, output);
  });
}

std::unique_ptr<Operator> MakeRsqrt() {
  const auto real = [](double x) { return x > 0 ? 1 / std::sqrt(x) : HUGE_VAL; };
  return CurveOperator({.real = real, .operation = kRsqrt, .tflite_interpolates = true});
}

}  // namespace kernsmith
