// ELU.

#include "src/operators/elementwise/portable_math.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {

std::unique_ptr<Operator> MakeElu() {
  const auto elu = [](double x) { return x < 0 ? portable::ExpMinusOne(x) : x; };
  return CurveOperator({elu, UnaryOperation::kElu});
}

}  // namespace kernsmith
