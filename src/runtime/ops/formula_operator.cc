#include "src/runtime/ops/formula_operator.h"

#include <utility>
#include <vector>

#include "src/operators/elementwise/elementwise_step.h"

namespace kernsmith {
namespace {

class DefinedByFunction final : public FormulaOperator {
 public:
  using Function = std::function<Term(std::span<const Term>, const TensorFormat&)>;

  DefinedByFunction(size_t inputs, Function function)
      : FormulaOperator(inputs), function_(std::move(function)) {}

  Term Define(std::span<const Term> inputs, const TensorFormat& output) const override {
    return function_(inputs, output);
  }

 private:
  Function function_;
};

}  // namespace

Status FormulaOperator::Check(CheckContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(inputs_));
  KERNSMITH_RETURN_IF_ERROR(ReadAttributes(node));
  return Build(node, {}).status();
}

StepResult FormulaOperator::Plan(const KernelContext& node) const {
  KERNSMITH_ASSIGN_OR_RETURN(Formula formula, Build(node, node.choice()));
  std::vector<Shape> shapes(inputs_);
  for (size_t i = 0; i < inputs_; ++i) shapes[i] = InputShape(node, i);
  return PlanElementwise(std::move(formula), std::move(shapes), node.output().shape, node.choice());
}

Result<Formula> FormulaOperator::Build(const NodeView& node, const KernelChoice& choice) const {
  FormulaBuilder builder(choice);
  std::vector<Term> inputs;
  for (size_t i = 0; i < inputs_; ++i) {
    const Tensor& input = node.input(i);
    const bool is_scalar = input.is_constant && input.data != nullptr && input.elements() == 1;
    inputs.push_back(is_scalar ? builder.Constant(input.data, input.format)
                               : builder.Input(i, input.format));
  }
  const Term result = Define(inputs, node.output().format);
  if (result.type() != node.output().format.type) {
    builder.Check(
        Unsupported("its output is ", node.output().declared_type, ", not ", result.type()));
  }
  return builder.Finish(result);
}

std::unique_ptr<Operator> UnaryOperator(std::function<Term(Term, const TensorFormat&)> define) {
  return std::make_unique<DefinedByFunction>(
      1, [define = std::move(define)](auto x, const auto& output) { return define(x[0], output); });
}

std::unique_ptr<Operator> BinaryOperator(
    std::function<Term(Term, Term, const TensorFormat&)> define) {
  return std::make_unique<DefinedByFunction>(
      2, [define = std::move(define)](auto x, const auto& output) {
        return define(x[0], x[1], output);
      });
}

std::unique_ptr<Operator> CurveOperator(const Curve& curve) {
  return UnaryOperator(
      [curve](Term x, const TensorFormat& output) { return Apply(curve, x, output); });
}

}  // namespace kernsmith
