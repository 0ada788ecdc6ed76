// READ_VARIABLE and ASSIGN_VARIABLE.

#include <cstring>

#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

Status ExpectVariableLike(const Tensor& variable, const Tensor& value) {
  if (!variable.is_variable) return InvalidArgument("its first input is not a variable");
  if (variable.format.type == value.format.type) return {};
  return InvalidArgument("its variable is ", variable.declared_type, ", not ", value.declared_type);
}

class ReadVariable final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    return ExpectVariableLike(node.input(), node.output());
  }
  Status InferShapes(ShapeContext& node) const override {
    return node.SetOutputShape(node.input().shape);
  }
  StepResult Plan(const KernelContext& node) const override {
    return PlanCopy(node.output().bytes());
  }
};

class Assignment final : public Step {
 public:
  explicit Assignment(size_t bytes) : bytes_(bytes) {}

  Status Run(const StepArgs& args) const override {
    if (bytes_ > 0) std::memmove(args.variable(0), args.input(1), bytes_);
    return {};
  }

 private:
  size_t bytes_;
};

class AssignVariable final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 0, 0));
    return ExpectVariableLike(node.input(0), node.input(1));
  }

  Status InferShapes(ShapeContext& node) const override {
    if (node.input(0).shape == node.input(1).shape) return {};
    return Unsupported("it gives a variable of shape ", node.input(0).shape, " a value of shape ",
                       node.input(1).shape);
  }

  StepResult Plan(const KernelContext& node) const override {
    return MakeStep<Assignment>(node.input().bytes());
  }
};

}  // namespace

std::unique_ptr<Operator> MakeReadVariable() { return std::make_unique<ReadVariable>(); }
std::unique_ptr<Operator> MakeAssignVariable() { return std::make_unique<AssignVariable>(); }

}  // namespace kernsmith
