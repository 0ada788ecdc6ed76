// BITWISE_XOR and RIGHT_SHIFT.

#include <algorithm>
#include <cstdint>

#include "src/operators/elementwise/arithmetic.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {

std::unique_ptr<Operator> MakeBitwiseXor() {
  return BinaryOperator([](Term a, Term b, const TensorFormat& output) {
    return CombineIntegers(a, b, output, [](int64_t x, int64_t y) { return x ^ y; });
  });
}

std::unique_ptr<Operator> MakeRightShift() {
  return BinaryOperator([](Term a, Term b, const TensorFormat& output) {
    const auto most = static_cast<int64_t>(8 * ElementSize(output.type) - 1);
    return CombineIntegers(a, b, output, [most](int64_t x, int64_t bits) {
      return x >> std::clamp<int64_t>(bits, 0, most);
    });
  });
}

}  // namespace kernsmith
