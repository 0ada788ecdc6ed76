#include "src/operators/elementwise/logic.h"

#include <array>
#include <cstdint>
#include <functional>

#include "src/kernels/requantize/fixed_point.h"
#include "src/operators/elementwise/convert.h"
#include "src/operators/elementwise/kernel_functions.h"

namespace kernsmith {
namespace {

using enum Comparison;

constexpr TensorFormat kBoolFormat = {DataType::kBool};

NaryOperation OperationOf(Comparison comparison) {
  if (comparison == kEqual) return NaryOperation::kEqual;
  if (comparison == kNotEqual) return NaryOperation::kNotEqual;
  return comparison == kLess ? NaryOperation::kLess : NaryOperation::kLessEqual;
}

template <class T>
ElementFunction CompareLoop(Comparison comparison) {
  if (comparison == kEqual) return PlainLoop<uint8_t, T, T>(std::equal_to<T>());
  if (comparison == kNotEqual) return PlainLoop<uint8_t, T, T>(std::not_equal_to<T>());
  if (comparison == kLess) return PlainLoop<uint8_t, T, T>(std::less<T>());
  return PlainLoop<uint8_t, T, T>(std::less_equal<T>());
}

// What to compare in place of a code, as a double. The product is exact.
Term ComparedNumber(Term x) {
  const double scale = x.format.scale;
  const int32_t zero = x.format.zero_point;
  const Term code = Cast(x, DataType::kInt32);
  constexpr TensorFormat kEightBytes = {DataType::kInt64};
  if (x.copies_tflite()) {
    // TensorFlow Lite rounds each number to 256ths.
    const auto rounded = [zero, factor = ToFixedPoint(scale)](int32_t q) {
      return ApplyFixedPoint((q - zero) * 256, factor);
    };
    return x.builder->Call(PlainLoop<double, int32_t>(rounded, 2), {code}, kEightBytes);
  }
  const auto real = [zero, scale](int32_t q) { return (q - zero) * scale; };
  return x.builder->Call(PlainLoop<double, int32_t>(real, 0.3), {code}, kEightBytes);
}

template <class T>
ElementFunction ChooseLoop() {
  return PlainLoop<T, uint8_t, T, T>(
      [](uint8_t condition, T yes, T no) { return condition != 0 ? yes : no; });
}

}  // namespace

Term Compare(Comparison comparison, Term a, Term b) {
  if (comparison == kGreater) return Compare(kLess, b, a);
  if (comparison == kGreaterEqual) return Compare(kLessEqual, b, a);
  FormulaBuilder& builder = *a.builder;
  const DataType type = a.type();
  if (b.type() != type || !(IsFloat(type) || IsInteger(type) || type == DataType::kBool)) {
    return RefuseTypes({a, b}, kBoolFormat);
  }
  if (!builder.Check({})) return a.As(kBoolFormat);  // The scales may be invalid.
  if (IsFloat(type)) {
    return builder.Call(FunctionOf(OperationOf(comparison), a.choice()),
                        {Convert(a, {}), Convert(b, {})}, kBoolFormat);
  }
  const bool has_scales =
      IsInteger(type) && !(IsPlainInteger(a.format) && IsPlainInteger(b.format));
  // TensorFlow Lite compares int16 codes whatever they stand for.
  if (has_scales && (a.copies_tflite() ? IsQuantized(type) : a.format != b.format)) {
    return builder.Call(CompareLoop<double>(comparison), {ComparedNumber(a), ComparedNumber(b)},
                        kBoolFormat);
  }
  const DataType wide = WorkingInteger(type);
  return builder.Call(wide == DataType::kInt32 ? CompareLoop<int32_t>(comparison)
                                               : CompareLoop<int64_t>(comparison),
                      {Cast(a, wide), Cast(b, wide)}, kBoolFormat);
}

Term Choose(Term condition, Term yes, Term no, const TensorFormat& output) {
  const DataType type = output.type;
  if (condition.type() != DataType::kBool || yes.type() != type || no.type() != type ||
      type == DataType::kInt4 || type == DataType::kInt2) {
    return RefuseTypes({condition, yes, no}, output);
  }
  // TensorFlow Lite copies the codes, whatever they stand for.
  if (HasCodes(output) && !IsPlainInteger(output) && !yes.copies_tflite()) {
    yes = Convert(yes, output);
    no = Convert(no, output);
  }
  const size_t bytes = ElementSize(type);
  const ElementFunction function = bytes == 1   ? ChooseLoop<uint8_t>()
                                   : bytes == 2 ? ChooseLoop<uint16_t>()
                                   : bytes == 4 ? FunctionOf(NaryOperation::kSelect, yes.choice())
                                                : ChooseLoop<std::array<uint32_t, 2>>();
  return yes.builder->Call(function, {condition, yes, no}, output);
}

}  // namespace kernsmith
