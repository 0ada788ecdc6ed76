// ADD, SUB, MUL, DIV, MINIMUM, MAXIMUM, SQUARED_DIFFERENCE, PRELU and ADD_N.

#include "src/operators/elementwise/arithmetic.h"
#include "src/runtime/ops/formula_operator.h"

namespace kernsmith {
namespace {

class BinaryArithmetic final : public FormulaOperator {
 public:
  explicit BinaryArithmetic(BinaryOp op) : FormulaOperator(2), op_(op) {}

  Status ReadAttributes(CheckContext& node) override {
    node.Read("activation", activation_);
    return {};
  }

  Term Define(std::span<const Term> inputs, const TensorFormat& output) const override {
    return Combine(op_, inputs[0], inputs[1], output, ActivationRange(activation_));
  }

 private:
  BinaryOp op_;
  Activation activation_ = Activation::kNone;
};

// Additions from left to right, which fusion joins again.
class AddN final : public LoweredOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectManyInputs());
    const TensorFormat format = node.output().format;
    // A partial sum could pass the range of the codes.
    if (HasCodes(format)) return node.LowerToFloat32();
    const std::vector<TensorId>& terms = node.input_ids();
    TensorId sum = terms[0];
    if (terms.size() == 1) node.Emit("CAST", {sum}, node.output_ids());
    for (size_t i = 1; i < terms.size(); ++i) {
      const TensorId next = i + 1 == terms.size() ? node.output_ids()[0] : node.AddResult(format);
      node.Emit("ADD", {sum, terms[i]}, {next});
      sum = next;
    }
    return {};
  }
};

}  // namespace

std::unique_ptr<Operator> MakeAdd() { return std::make_unique<BinaryArithmetic>(BinaryOp::kAdd); }
std::unique_ptr<Operator> MakeSub() {
  return std::make_unique<BinaryArithmetic>(BinaryOp::kSubtract);
}
std::unique_ptr<Operator> MakeMul() {
  return std::make_unique<BinaryArithmetic>(BinaryOp::kMultiply);
}
std::unique_ptr<Operator> MakeDiv() {
  return std::make_unique<BinaryArithmetic>(BinaryOp::kDivide);
}
std::unique_ptr<Operator> MakeMinimum() {
  return std::make_unique<BinaryArithmetic>(BinaryOp::kMinimum);
}
std::unique_ptr<Operator> MakeMaximum() {
  return std::make_unique<BinaryArithmetic>(BinaryOp::kMaximum);
}
std::unique_ptr<Operator> MakeSquaredDifference() {
  return std::make_unique<BinaryArithmetic>(BinaryOp::kSquaredDifference);
}
std::unique_ptr<Operator> MakePrelu() {
  return std::make_unique<BinaryArithmetic>(BinaryOp::kPrelu);
}
std::unique_ptr<Operator> MakeAddN() { return std::make_unique<AddN>(); }

}  // namespace kernsmith
