#include "src/operators/elementwise/curve.h"

#include <cstdint>

#include "src/operators/elementwise/as_tflite.h"
#include "src/operators/elementwise/convert.h"

namespace kernsmith {
namespace {

constexpr Cost kRealCost = 20;

}  // namespace

Term Apply(const Curve& curve, Term x, const TensorFormat& output) {
  const auto real = curve.real;
  if (IsFloat(x.type()) && x.type() == output.type) {
    const ElementFunction function =
        curve.operation
            ? FunctionOf(Pointwise::Of(*curve.operation, curve.params, x.choice()))
            : PlainLoop<float, float>([real](float v) { return NearestFloat(real(v)); }, kRealCost);
    return Convert(x.builder->Call(function, {Convert(x, {})}, {}), output);
  }
  const float from = x.format.scale, to = output.scale;
  if (x.copies_tflite()) {
    if (curve.tflite_interpolates && IsInt16Codes(x.format) && IsInt16Codes(output)) {
      return MapCodes(x, output, as_tflite::Interpolated(real, x.format, output));
    }
    // TensorFlow Lite fills its tables in float, and multiplies by the reciprocal of the scale.
    return MapCodes(x, output, [=](int32_t steps) {
      return RoundSteps(NearestFloat(real(from * static_cast<float>(steps))) * (1 / to));
    });
  }
  return MapCodes(x, output,
                  [=](int32_t steps) { return RoundSteps(real(steps * double{from}) / to); });
}

}  // namespace kernsmith
