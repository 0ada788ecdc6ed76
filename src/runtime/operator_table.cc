#include <algorithm>

#include "src/runtime/operator.h"

namespace kernsmith {

#define OPERATOR(name, make, ...) std::unique_ptr<Operator> make();
#include "src/generated/operators.inc"
#undef OPERATOR

const OperatorInfo* FindOperator(std::string_view name) {
  static constexpr OperatorInfo kSorted[] = {
#define OPERATOR(name, make, ...) {name, make, {__VA_ARGS__}},
#include "src/generated/operators.inc"
#undef OPERATOR
  };
  const OperatorInfo* row = std::ranges::lower_bound(
      kSorted, name, {}, [](const OperatorInfo& info) { return std::string_view(info.name); });
  return row != std::end(kSorted) && row->name == name ? row : nullptr;
}

}  // namespace kernsmith
