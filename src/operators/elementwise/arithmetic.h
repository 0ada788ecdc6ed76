// Arithmetic on two terms of one type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernsmith/binary_op.h"
#include "src/base/quantization.h"
#include "src/operators/elementwise/convert.h"
#include "src/operators/elementwise/formula.h"

namespace kernsmith {

// On floats, codes and plain integers. Integers wrap, their quotient is cut toward zero, and a
// divisor of 0 is refused when it runs.
Term Combine(BinaryOp op, Term a, Term b, const TensorFormat& output,
             FloatRange range = kAllFloats);

// A rule for CombineIntegers: the second operands that are an error when it runs.
struct ZeroDivisor {
  static constexpr char kWhy[] = "an integer is divided by zero";
  static bool IsRefused(int64_t divisor) { return divisor == 0; }
};

// `function(a, b)` on the elements of two integers of the output's type, as int64. Its result
// wraps.
template <class Rule = void, class Function>
Term CombineIntegers(Term a, Term b, const TensorFormat& output, Function function) {
  if (!IsInteger(output.type) || a.type() != output.type || b.type() != output.type) {
    return RefuseTypes({a, b}, output);
  }
  const auto loop_of = [&]<class T>(T) {
    ElementFunction loop =
        PlainLoop<T, T, T>([function](int64_t x, int64_t y) { return function(x, y); });
    if constexpr (!std::is_void_v<Rule>) {
      loop.cost = 3;
      loop.refusal = [](size_t count, const void* const* arguments) -> const char* {
        for (size_t i = 0; i < count; ++i) {
          if (Rule::IsRefused(ElementAt<T>(arguments[1], i))) return Rule::kWhy;
        }
        return nullptr;
      };
    }
    return loop;
  };
  const DataType type = WorkingInteger(output.type);
  const Term result =
      a.builder->Call(type == DataType::kInt32 ? loop_of(int32_t{}) : loop_of(int64_t{}),
                      {Cast(a, type), Cast(b, type)}, {type});
  return Cast(result, output.type).As(output);
}

// `real(a, b)` in double precision, one element at a time, on floats or codes of the output's type.
Term CombineReals(Term a, Term b, const TensorFormat& output, double (*real)(double, double));

// A function of two float32, on two floats of the output's type.
Term CombineFloats(Term a, Term b, const TensorFormat& output, ElementFunction function);

}  // namespace kernsmith
