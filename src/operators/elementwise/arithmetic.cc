#include "src/operators/elementwise/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/base/errors.h"
#include "src/kernels/elementwise/binary_params.h"
#include "src/kernels/requantize/fixed_point.h"
#include "src/operators/elementwise/kernel_functions.h"

namespace kernsmith {
namespace {

using enum BinaryOp;

Term CallKernel(BinaryOp op, Term a, Term b, const TensorFormat& output, FloatRange range) {
  Result<ElementFunction> function =
      BinaryFunctionOf(op, {a.format, b.format, output, range.min, range.max}, a.choice());
  if (!function.ok()) return a.builder->Fail(function.status(), output);
  return a.builder->Call(*std::move(function), {a, b}, output);
}

Term OfIntegers(BinaryOp op, Term a, Term b, const TensorFormat& output) {
  const auto with = [&](auto function) { return CombineIntegers(a, b, output, function); };
  switch (op) {
    case kAdd:
      return with([](uint64_t x, uint64_t y) { return x + y; });
    case kSubtract:
      return with([](uint64_t x, uint64_t y) { return x - y; });
    case kMultiply:
      if (output.type == DataType::kInt32) return CallKernel(op, a, b, output, kAllFloats);
      return with([](uint64_t x, uint64_t y) { return x * y; });
    case kSquaredDifference:
      return with([](uint64_t x, uint64_t y) { return (x - y) * (x - y); });
    case kMinimum:
      return with([](int64_t x, int64_t y) { return std::min(x, y); });
    case kMaximum:
      return with([](int64_t x, int64_t y) { return std::max(x, y); });
    case kDivide: {
      // The most negative number over -1 would trap.
      const auto divide = [](int64_t x, int64_t y) {
        return y == -1 ? 0 - static_cast<uint64_t>(x) : static_cast<uint64_t>(x / y);
      };
      return CombineIntegers<ZeroDivisor>(a, b, output, divide);
    }
    default:
      return RefuseTypes({a, b}, output);
  }
}

Term ClampIntegers(Term x, FloatRange range) {
  for (const auto& [op, bound] : {std::pair(kMaximum, range.min), std::pair(kMinimum, range.max)}) {
    if (std::isinf(bound)) continue;
    x = OfIntegers(op, x, Cast(x.builder->Constant(bound), x.type()), x.format);
  }
  return x;
}

// Rounding keeps order, so the operands can be brought to the output's format first.
Term MinimumOrMaximumOfCodes(BinaryOp op, Term a, Term b, const TensorFormat& output,
                             FloatRange range) {
  if (!a.copies_tflite()) {
    a = Convert(a, output);
    b = Convert(b, output);
  }
  if (IsQuantized(output.type)) return CallKernel(op, a.As(output), b.As(output), output, range);
  const ElementFunction loop = op == kMinimum
                                   ? PlainLoop<int16_t, int16_t, int16_t>(
                                         [](int16_t x, int16_t y) { return std::min(x, y); })
                                   : PlainLoop<int16_t, int16_t, int16_t>(
                                         [](int16_t x, int16_t y) { return std::max(x, y); });
  return Convert(a.builder->Call(loop, {a, b}, output), output, range);
}

// TensorFlow Lite's arithmetic on int16 codes: `function` of two, all counted from zero points.
template <class Function>
Term InFixedPoint(Term a, Term b, const TensorFormat& output, FloatRange range, Function function) {
  const int32_t a_zero = a.format.zero_point, b_zero = b.format.zero_point;
  const int64_t min = NearestCode(range.min, output), max = NearestCode(range.max, output);
  const auto codes = [=](int32_t x, int32_t y) {
    return std::clamp(int64_t{function(x - a_zero, y - b_zero)} + output.zero_point, min, max);
  };
  return a.builder->Call(PlainLoop<int16_t, int16_t, int16_t>(codes, 3), {a, b}, output);
}

Term OfShortCodesAsTflite(BinaryOp op, Term a, Term b, const TensorFormat& output,
                          FloatRange range) {
  const double a_scale = a.format.scale, b_scale = b.format.scale;
  if (op == kAdd || op == kSubtract) {
    constexpr int32_t kHeadroom = 1 << 15;
    const double common = 2 * std::max(a_scale, b_scale);
    const FixedPoint from_a = ToFixedPoint(a_scale / common),
                     from_b = ToFixedPoint(b_scale / common);
    const FixedPoint to_output = ToFixedPoint(common / (kHeadroom * double{output.scale}));
    const int32_t sign = op == kAdd ? 1 : -1;
    return InFixedPoint(a, b, output, range, [=](int32_t x, int32_t y) {
      return ApplyFixedPoint(
          ApplyFixedPoint(x * kHeadroom, from_a) + sign * ApplyFixedPoint(y * kHeadroom, from_b),
          to_output);
    });
  }
  constexpr double kSaturatingScale = 0x1p20;
  const FixedPoint product =
      ToFixedPoint(std::min(a_scale * b_scale / output.scale, kSaturatingScale));
  const FixedPoint alone = ToFixedPoint(std::min(a_scale / output.scale, kSaturatingScale));
  return InFixedPoint(a, b, output, range, [=](int32_t x, int32_t y) {
    if (op == kPrelu && x >= 0) return ApplyFixedPoint(x, alone);
    return ApplyFixedPoint(static_cast<int32_t>(int64_t{x} * y), product);
  });
}

// What to multiply each operand's steps by, so that the operation gives steps of the output.
std::pair<double, double> StepRatios(BinaryOp op, double a, double b, double output) {
  if (op == kAdd || op == kSubtract) return {a / output, b / output};
  if (op == kSquaredDifference) return {a / std::sqrt(output), b / std::sqrt(output)};
  return {a / output, b};
}

// Whether float32 keeps the result within a code. Nothing may leave the normal range, and where
// terms can cancel, their own rounding must stay small: a square multiplies it by up to 512.
bool FloatsSuffice(BinaryOp op, double a_ratio, double b_ratio) {
  const double largest =
      op == kAdd || op == kSubtract ? 16 : (op == kSquaredDifference ? 1.0 / 32 : 0x1p40);
  return std::min(a_ratio, b_ratio) >= 0x1p-40 && std::max(a_ratio, b_ratio) <= largest;
}

Term OfShortCodes(BinaryOp op, Term a, Term b, const TensorFormat& output, FloatRange range) {
  if (a.copies_tflite() && op != kDivide && op != kSquaredDifference) {
    return OfShortCodesAsTflite(op, a, b, output, range);
  }
  const auto [a_ratio, b_ratio] = StepRatios(op, a.format.scale, b.format.scale, output.scale);
  if (!FloatsSuffice(op, a_ratio, b_ratio)) {
    const BinaryKernelParams real =
        RealArithmeticParams(op, {a.format, b.format, output, range.min, range.max});
    const auto run = [real](size_t count, const void* const* arguments, unsigned, void* codes) {
      CombineAtAnyScale<int16_t>(count, arguments[0], arguments[1], codes, real, kClamped);
    };
    return a.builder->Call({run, 4}, {a, b}, output);
  }
  // None of these kernels uses FMA, so every ISA gives the same bytes.
  const auto steps = [](Term x, double ratio) {
    return Convert(x.As({x.type(), static_cast<float>(ratio), x.format.zero_point}), {});
  };
  const auto bound = [&](float real) {
    return static_cast<float>(NearestCode(real, output) - output.zero_point);
  };
  const Term result = CallKernel(op, steps(a, a_ratio), steps(b, b_ratio), {}, kAllFloats);
  return Convert(result, {output.type, 1, output.zero_point}, {bound(range.min), bound(range.max)})
      .As(output);
}

}  // namespace

Term Combine(BinaryOp op, Term a, Term b, const TensorFormat& output, FloatRange range) {
  const DataType type = output.type;
  // Slopes are weights, which stay 8-bit where activations are int16.
  if (op == kPrelu && IsInt16Codes(a.format) && b.type() == DataType::kInt8) {
    b = Cast(b, a.type()).As({a.type(), b.format.scale, b.format.zero_point});
  }
  if (a.type() != type || b.type() != type) return RefuseTypes({a, b}, output);
  if (IsPlainInteger(a.format) && IsPlainInteger(b.format) && IsPlainInteger(output)) {
    return ClampIntegers(OfIntegers(op, a, b, output), range);
  }
  if (type == DataType::kBfloat16 || (type == DataType::kFloat16 && op == kPrelu)) {
    return Convert(CallKernel(op, Convert(a, {}), Convert(b, {}), {}, range), output);
  }
  if (IsFloat(type)) return CallKernel(op, a, b, output, range);

  if (!HasCodes(a.format) || !HasCodes(b.format) || !HasCodes(output) || op == kCopySign) {
    return RefuseTypes({a, b}, output);
  }
  if (!a.builder->Check(CheckOutputFormat(output))) return a.As(output);
  if (op == kMinimum || op == kMaximum) return MinimumOrMaximumOfCodes(op, a, b, output, range);
  return IsQuantized(type) ? CallKernel(op, a, b, output, range)
                           : OfShortCodes(op, a, b, output, range);
}

Term CombineReals(Term a, Term b, const TensorFormat& output, double (*real)(double, double)) {
  constexpr Cost kCost = 10;
  if (!HasCodes(output)) {
    const auto of_floats = [real](float x, float y) { return NearestFloat(real(x, y)); };
    return CombineFloats(a, b, output, PlainLoop<float, float, float>(of_floats, kCost));
  }
  if (!HasCodes(a.format) || !HasCodes(b.format)) return RefuseTypes({a, b}, output);
  a.builder->Check(CheckOutputFormat(output));
  const auto of_codes = [real, output, of_a = a.format, of_b = b.format](int32_t x, int32_t y) {
    const double result = real(double{of_a.scale} * (x - of_a.zero_point),
                               double{of_b.scale} * (y - of_b.zero_point));
    const CodeRange range = FullRange(output.type);
    return std::clamp(RoundSteps(result / output.scale) + output.zero_point, range.min, range.max);
  };
  const Term codes =
      a.builder->Call(PlainLoop<int32_t, int32_t, int32_t>(of_codes, kCost),
                      {Cast(a, DataType::kInt32), Cast(b, DataType::kInt32)}, {DataType::kInt32});
  return Cast(codes, output.type).As(output);
}

Term CombineFloats(Term a, Term b, const TensorFormat& output, ElementFunction function) {
  if (!IsFloat(output.type) || a.type() != output.type || b.type() != output.type) {
    return RefuseTypes({a, b}, output);
  }
  return Convert(a.builder->Call(std::move(function), {Convert(a, {}), Convert(b, {})}, {}),
                 output);
}

}  // namespace kernsmith
