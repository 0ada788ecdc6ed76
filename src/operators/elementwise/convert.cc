#include "src/operators/elementwise/convert.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <limits>
#include <string>
#include <type_traits>

#include "src/base/errors.h"
#include "src/configs/select.h"
#include "src/generated/f32_magnitude.h"
#include "src/operators/elementwise/elementwise_step.h"

namespace kernsmith {
namespace {

using enum DataType;
using Complex = std::array<float, 2>;

// What a call through std::function and a curve in double precision take.
constexpr Cost kMappedCodeCost = 20;

// Calls visit(T{}) with the C++ type of an integer or of float32.
template <class Visit>
ElementFunction WithNumber(DataType type, Visit visit) {
  switch (type) {
    case kInt8:
      return visit(int8_t{});
    case kUint8:
      return visit(uint8_t{});
    case kInt16:
      return visit(int16_t{});
    case kInt32:
      return visit(int32_t{});
    case kUint32:
      return visit(uint32_t{});
    case kInt64:
      return visit(int64_t{});
    default:
      return visit(float{});
  }
}

template <class To, class From>
To CastNumber(From x) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (!(x < static_cast<From>(Limits::max()))) return Limits::max();
    return static_cast<To>(std::max(x, static_cast<From>(Limits::min())));
  } else {
    return static_cast<To>(x);
  }
}

template <class From>
ElementFunction CastFrom(DataType type) {
  if (type == kBool) return PlainLoop<uint8_t, From>([](From x) { return x != 0; });
  return WithNumber(type, []<class To>(To) {
    return PlainLoop<To, From>([](From x) { return CastNumber<To>(x); });
  });
}

}  // namespace

float NearestFloat(double value) {
  return static_cast<float>(std::fabs(value) > FLT_MAX ? value * INFINITY : value);
}

int32_t RoundSteps(double steps) {
  constexpr double kBeyondEveryCode = 65536;
  if (std::isnan(steps)) return 0;
  return static_cast<int32_t>(std::round(std::clamp(steps, -kBeyondEveryCode, kBeyondEveryCode)));
}

ElementFunction FunctionOf(const Pointwise& pointwise) {
  const auto run = [pointwise](size_t count, const void* const* arguments, unsigned, void* output) {
    pointwise.Run(arguments[0], output, count);
  };
  return {run, pointwise.cost(), pointwise.kernel()};
}

Term Convert(Term x, const TensorFormat& output, FloatRange range) {
  FormulaBuilder& builder = *x.builder;
  const bool clamps = Clamps(range);
  if (IsFloat(x.type()) && x.type() == output.type && !clamps) return x.As(output);
  // No one kernel does these.
  if (x.type() != kFloat32 && (IsFloat(x.type()) || IsFloat(output.type)) &&
      (output.type != kFloat32 || clamps)) {
    return Convert(Convert(x, {}), output, range);
  }
  if (IsFloat(output.type) && output.type != kFloat32 && clamps) {
    return Convert(Convert(x, {}, range), output);
  }
  const Result<Pointwise> conversion = Pointwise::Convert(x.format, output, range, x.choice());
  if (!conversion.ok()) return builder.Fail(conversion.status(), output);
  if (conversion->is_copy()) return x.As(output);
  return builder.Call(FunctionOf(*conversion), {x}, output);
}

StepResult PlanConversion(size_t count, const TensorFormat& input, const TensorFormat& output,
                          const KernelChoice& choice) {
  FormulaBuilder builder(choice);
  KERNSMITH_ASSIGN_OR_RETURN(Formula formula,
                             builder.Finish(Convert(builder.Input(0, input), output)));
  return PlanElementwise(std::move(formula), {{count}}, {count}, choice);
}

Term Cast(Term x, DataType type) {
  FormulaBuilder& builder = *x.builder;
  const DataType from = x.type();
  const TensorFormat output = {type};
  if (from == kInt4 || from == kInt2 || type == kInt4 || type == kInt2) {
    return RefuseTypes({x}, output);
  }
  if (from == type) return x.As(output);
  if (from == kBool) {
    // A caller's true may be any byte but 0.
    return Cast(builder.Call(CastFrom<uint8_t>(kBool), {x}, {kUint8}), type);
  }
  if (from == kComplex64) {
    const auto real = PlainLoop<float, Complex>([](Complex z) { return z[0]; });
    return Cast(builder.Call(real, {x}, {}), type);
  }
  if (type == kComplex64) {
    const auto complex = PlainLoop<Complex, float>([](float real) { return Complex{real, 0}; });
    return builder.Call(complex, {Cast(x, kFloat32)}, output);
  }
  if (IsFloat(from) && from != kFloat32) return Cast(Convert(x, {}), type);
  if (IsFloat(type) && type != kFloat32) return Convert(Cast(x, kFloat32), output);
  if (type == kFloat32 && ElementSize(from) <= 2) return Convert(x.As({from, 1}), output);
  if (IsInteger(from) && IsInteger(type) && ElementSize(from) == ElementSize(type)) {
    return x.As(output);
  }
  if ((from == kInt32 && type == kFloat32) || (from == kFloat32 && type == kInt32)) {
    const auto operation = from == kInt32 ? UnaryOperation::kFromInt32 : UnaryOperation::kToInt32;
    return builder.Call(FunctionOf(Pointwise::Of(operation, {}, x.choice())), {x}, output);
  }
  return builder.Call(WithNumber(from, [type]<class From>(From) { return CastFrom<From>(type); }),
                      {x}, output);
}

Term Magnitude(Term z) {
  const auto& kernel = SelectKernel<F32MagnitudeKernel>(z.choice());
  const auto run = [&kernel](size_t count, const void* const* arguments, unsigned, void* output) {
    kernel.run(count, static_cast<const float*>(arguments[0]), static_cast<float*>(output));
  };
  return z.builder->Call({.run = run, .kernel = &kernel.info}, {z}, {});
}

Term MapCodes(Term x, const TensorFormat& output, const CodeFunction& function) {
  if (!HasCodes(x.format) || !HasCodes(output)) return RefuseTypes({x}, output);
  x.builder->Check(CheckOutputFormat(output));
  const auto map = [function, input_zero = x.format.zero_point, output](int32_t code) {
    const CodeRange range = FullRange(output.type);
    return std::clamp<int64_t>(int64_t{function(code - input_zero)} + output.zero_point, range.min,
                               range.max);
  };
  const Term codes = x.builder->Call(PlainLoop<int32_t, int32_t>(map, kMappedCodeCost),
                                     {Cast(x, kInt32)}, {kInt32});
  return Cast(codes, output.type).As(output);
}

Term RefuseTypes(std::initializer_list<Term> inputs, const TensorFormat& output) {
  std::string types;
  for (const Term& input : inputs) types += Concat(types.empty() ? "" : " and ", input.type());
  return inputs.begin()->builder->Fail(Unsupported("it cannot make ", output.type, " of ", types),
                                       output);
}

}  // namespace kernsmith
