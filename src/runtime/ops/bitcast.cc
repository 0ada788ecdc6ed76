// BITCAST: the same bytes as another type. Smaller elements add a last axis, and larger ones drop
// it.

#include <cstring>

#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

class Bitcast final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
    // Not every byte is a boolean.
    if (node.output().format.type == DataType::kBool) return Unsupported("its output is bool");
    return {};
  }

  Status InferShapes(ShapeContext& node) const override {
    const size_t from = ElementSize(node.input().format.type),
                 to = ElementSize(node.output().format.type);
    Shape shape = node.input().shape;
    if (from > to) shape.push_back(from / to);
    if (from < to) {
      if (shape.empty() || shape.back() != to / from) {
        return InvalidArgument("the last axis of ", shape, " is not one ",
                               node.output().format.type);
      }
      shape.pop_back();
    }
    return node.SetOutputShape(std::move(shape));
  }

  StepResult Plan(const KernelContext& node) const override {
    const size_t bytes = node.output().bytes();
    if (node.input().elements() == node.output().elements()) return PlanCopy(bytes);
    // The two sides cannot share memory, which might be aligned only for the smaller elements.
    return PlanWriter(
        [bytes](const StepArgs& args) { std::memcpy(args.output(), args.input(), bytes); });
  }
};

}  // namespace

std::unique_ptr<Operator> MakeBitcast() { return std::make_unique<Bitcast>(); }

}  // namespace kernsmith
