// FLOOR, CEIL and ROUND.

#include "src/operators/elementwise/kernel_functions.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

std::unique_ptr<Operator> RoundingOperator(Rounding rounding) {
  return UnaryOperator([rounding](Term x, const TensorFormat& output) {
    if (!IsFloat(output.type) || x.type() != output.type) return RefuseTypes({x}, output);
    return Convert(x.builder->Call(FunctionOf(rounding, x.choice()), {Convert(x, {})}, {}), output);
  });
}

}  // namespace

std::unique_ptr<Operator> MakeFloor() { return RoundingOperator(Rounding::kDown); }
std::unique_ptr<Operator> MakeCeil() { return RoundingOperator(Rounding::kUp); }
std::unique_ptr<Operator> MakeRound() { return RoundingOperator(Rounding::kNearestEven); }

}  // namespace kernsmith
