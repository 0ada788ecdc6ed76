// LOGISTIC and TANH.

#include "src/operators/elementwise/as_tflite.h"
#include "src/operators/elementwise/portable_math.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

// TensorFlow Lite takes int16 codes only to results in 32768ths.
// For its tables of 8-bit codes it computes `in_floats`, which differs where a result is near a
// tie.
std::unique_ptr<Operator> Sigmoid(const Curve& curve, const Curve& in_floats,
                                  CodeFunction (*of_shorts)(const TensorFormat&)) {
  return UnaryOperator([=](Term x, const TensorFormat& output) {
    if (x.copies_tflite() && IsQuantized(x.format.type)) return Apply(in_floats, x, output);
    const bool in_fixed_point = x.copies_tflite() && IsInt16Codes(x.format) &&
                                output == TensorFormat{DataType::kInt16, 1.0f / 32768};
    return in_fixed_point ? MapCodes(x, output, of_shorts(x.format)) : Apply(curve, x, output);
  });
}

}  // namespace

std::unique_ptr<Operator> MakeLogistic() {
  const auto in_floats = [](double x) -> double {
    return 1 / (1 + static_cast<float>(portable::Exp(-x)));
  };
  return Sigmoid({portable::Logistic, UnaryOperation::kLogistic}, {in_floats},
                 as_tflite::ShortLogistic);
}

std::unique_ptr<Operator> MakeTanh() {
  const Curve tanh = {portable::Tanh, UnaryOperation::kTanh};
  return Sigmoid(tanh, tanh, as_tflite::ShortTanh);
}

}  // namespace kernsmith
