// FLOOR_DIV and FLOOR_MOD. The remainder has the sign of the divisor.

#include <cmath>
#include <cstdint>

#include "src/operators/elementwise/arithmetic.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

template <class T>
T WithSignOf(T divisor, T remainder) {
  return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

// In both, the most negative number over -1 would trap.
int64_t Remainder(int64_t a, int64_t b) { return b == -1 ? 0 : WithSignOf(b, a % b); }

uint64_t Quotient(int64_t a, int64_t b) {
  if (b == -1) return 0 - static_cast<uint64_t>(a);
  return static_cast<uint64_t>(a / b - (Remainder(a, b) == a % b ? 0 : 1));
}

template <class OfIntegers>
std::unique_ptr<Operator> FloorDivision(OfIntegers of_integers,
                                        double (*of_reals)(double, double)) {
  return BinaryOperator([=](Term a, Term b, const TensorFormat& output) {
    // TensorFlow Lite divides codes as it does integers, whatever they stand for.
    const bool is_raw = IsPlainInteger(output) || (HasCodes(output) && a.copies_tflite());
    return is_raw ? CombineIntegers<ZeroDivisor>(a, b, output, of_integers)
                  : CombineReals(a, b, output, of_reals);
  });
}

}  // namespace

std::unique_ptr<Operator> MakeFloorDiv() {
  return FloorDivision(Quotient, [](double a, double b) { return std::floor(a / b); });
}

std::unique_ptr<Operator> MakeFloorMod() {
  return FloorDivision(Remainder,
                       [](double a, double b) { return WithSignOf(b, std::fmod(a, b)); });
}

}  // namespace kernsmith
