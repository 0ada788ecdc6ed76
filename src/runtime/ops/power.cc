// POW and ATAN2.

#include <cstdint>
#include <cstring>

#include "src/operators/elementwise/arithmetic.h"
#include "src/operators/elementwise/kernel_functions.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

uint64_t IntegerPower(int64_t base, int64_t exponent) {
  uint64_t power = 1;
  for (auto square = static_cast<uint64_t>(base); exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 == 1) power *= square;
  }
  return power;
}

struct NegativeExponent {
  static constexpr char kWhy[] = "an integer is raised to a negative power";
  static bool IsRefused(int64_t exponent) { return exponent < 0; }
};

Term Pow(Term base, Term exponent, const TensorFormat& output) {
  if (IsPlainInteger(base.format) && IsPlainInteger(exponent.format) && IsPlainInteger(output)) {
    return CombineIntegers<NegativeExponent>(base, exponent, output, IntegerPower);
  }
  if (exponent.constant() != nullptr && exponent.type() == DataType::kFloat32) {
    float value = 0;
    std::memcpy(&value, exponent.constant(), sizeof(value));
    const auto times_base = [&](Term x) {
      return Combine(BinaryOp::kMultiply, x, base, exponent.format);
    };
    if (value == 2) return times_base(base);
    if (value == 3) return times_base(times_base(base));
  }
  return CombineFloats(base, exponent, output, FunctionOf(NaryOperation::kPow, base.choice()));
}

}  // namespace

std::unique_ptr<Operator> MakePow() { return BinaryOperator(Pow); }

std::unique_ptr<Operator> MakeAtan2() {
  return BinaryOperator([](Term y, Term x, const TensorFormat& output) {
    return CombineFloats(y, x, output, FunctionOf(NaryOperation::kAtan2, y.choice()));
  });
}

}  // namespace kernsmith
