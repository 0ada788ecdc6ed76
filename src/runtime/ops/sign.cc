// ABS, NEG and SIGN.

#include <cmath>
#include <cstdint>

#include "src/operators/elementwise/arithmetic.h"
#include "src/operators/elementwise/as_tflite.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

// Of plain integers, which wrap.
template <class Function>
Term OfInteger(Term x, const TensorFormat& output, Function function) {
  return CombineIntegers(x, x, output, [function](int64_t v, int64_t) { return function(v); });
}

uint64_t Negative(int64_t value) { return 0 - static_cast<uint64_t>(value); }

bool ArePlain(Term x, const TensorFormat& output) {
  return IsPlainInteger(x.format) && IsPlainInteger(output);
}

}  // namespace

std::unique_ptr<Operator> MakeAbs() {
  return UnaryOperator([](Term x, const TensorFormat& output) {
    if (ArePlain(x, output)) {
      return OfInteger(x, output,
                       [](int64_t v) { return v < 0 ? Negative(v) : static_cast<uint64_t>(v); });
    }
    if (HasCodes(output) && x.copies_tflite()) {
      const double ratio = double{x.format.scale} / output.scale;
      return MapCodes(x, output, as_tflite::TwoSlopes(-ratio, ratio));
    }
    return Apply({[](double v) { return std::fabs(v); }, UnaryOperation::kAbs}, x, output);
  });
}

std::unique_ptr<Operator> MakeNeg() {
  return UnaryOperator([](Term x, const TensorFormat& output) {
    // TensorFlow Lite negates signed codes, whatever they stand for.
    const bool is_raw = x.copies_tflite() && HasCodes(output) && output.type != DataType::kUint8 &&
                        x.type() == output.type;
    if (is_raw || ArePlain(x, output))
      return OfInteger(x, output, [](int64_t v) { return Negative(v); });
    return Apply({[](double v) { return -v; }, UnaryOperation::kNegate}, x, output);
  });
}

std::unique_ptr<Operator> MakeSign() {
  return UnaryOperator([](Term x, const TensorFormat& output) {
    const auto sign = [](auto v) { return v > 0 ? 1 : (v < 0 ? -1 : 0); };
    return ArePlain(x, output) ? OfInteger(x, output, sign)
                               : Apply({sign, UnaryOperation::kSign}, x, output);
  });
}

}  // namespace kernsmith
