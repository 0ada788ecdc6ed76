// The comparisons, and LOGICAL_AND, LOGICAL_OR and LOGICAL_NOT.

#include "src/operators/elementwise/logic.h"

#include <cstdint>
#include <functional>

#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

std::unique_ptr<Operator> Comparing(Comparison comparison) {
  return BinaryOperator(
      [comparison](Term a, Term b, const TensorFormat&) { return Compare(comparison, a, b); });
}

template <class Function>
Term OfBools(Term a, Term b, const TensorFormat& output) {
  if (a.type() != DataType::kBool || b.type() != DataType::kBool)
    return RefuseTypes({a, b}, output);
  const auto function = [](uint8_t x, uint8_t y) { return Function()(x != 0, y != 0); };
  return a.builder->Call(PlainLoop<uint8_t, uint8_t, uint8_t>(function), {a, b}, a.format);
}

}  // namespace

std::unique_ptr<Operator> MakeEqual() { return Comparing(Comparison::kEqual); }
std::unique_ptr<Operator> MakeNotEqual() { return Comparing(Comparison::kNotEqual); }
std::unique_ptr<Operator> MakeLess() { return Comparing(Comparison::kLess); }
std::unique_ptr<Operator> MakeLessEqual() { return Comparing(Comparison::kLessEqual); }
std::unique_ptr<Operator> MakeGreater() { return Comparing(Comparison::kGreater); }
std::unique_ptr<Operator> MakeGreaterEqual() { return Comparing(Comparison::kGreaterEqual); }

std::unique_ptr<Operator> MakeLogicalAnd() { return BinaryOperator(OfBools<std::bit_and<>>); }
std::unique_ptr<Operator> MakeLogicalOr() { return BinaryOperator(OfBools<std::bit_or<>>); }

std::unique_ptr<Operator> MakeLogicalNot() {
  return UnaryOperator([](Term x, const TensorFormat& output) {
    if (x.type() != DataType::kBool) return RefuseTypes({x}, output);
    return x.builder->Call(PlainLoop<uint8_t, uint8_t>([](uint8_t v) { return v == 0; }), {x},
                           x.format);
  });
}

}  // namespace kernsmith
