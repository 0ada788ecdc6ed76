// What the elementwise operators share. Each only defines a formula, and gets from it its checks,
// broadcasting, threads, tables and fusion. docs/adding-an-operator.md walks through one.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "src/operators/elementwise/convert.h"
#include "src/operators/elementwise/curve.h"
#include "src/operators/elementwise/formula.h"
#include "src/runtime/operator.h"

namespace kernsmith {

class FormulaOperator : public ElementwiseOperator {
 public:
  explicit FormulaOperator(size_t inputs) : inputs_(inputs) {}

  Status Check(CheckContext& node) override;
  StepResult Plan(const KernelContext& node) const override;

 protected:
  virtual Status ReadAttributes(CheckContext& /*node*/) { return {}; }
  // An input that is a constant of one element comes as a constant term.
  virtual Term Define(std::span<const Term> inputs, const TensorFormat& output) const = 0;
  // The shape from which an input broadcasts.
  virtual Shape InputShape(const NodeView& node, size_t i) const { return node.input(i).shape; }

 private:
  Result<Formula> Build(const NodeView& node, const KernelChoice& choice) const;

  size_t inputs_;
};

// For operators without attributes.
std::unique_ptr<Operator> UnaryOperator(
    std::function<Term(Term x, const TensorFormat& output)> define);
std::unique_ptr<Operator> BinaryOperator(
    std::function<Term(Term a, Term b, const TensorFormat& output)> define);
std::unique_ptr<Operator> CurveOperator(const Curve& curve);

}  // namespace kernsmith
