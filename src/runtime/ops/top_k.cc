// TOPK_V2 along the last axis.

#include "src/operators/detection/top_k.h"

#include <cstdint>
#include <memory>

#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

using enum DataType;

class TopK final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2, 0, 2));
    KERNSMITH_RETURN_IF_ERROR(node.ExpectType(
        node.input(), {kFloat32, kInt8, kUint8, kInt16, kInt32, kInt64}, "its input"));
    KERNSMITH_RETURN_IF_ERROR(
        node.ExpectType(node.output(0), {node.input().format.type}, "its first output"));
    KERNSMITH_RETURN_IF_ERROR(
        node.ExpectType(node.output(1), {kInt32, kInt16}, "its second output"));
    node.PlanWith(1);
    return node.ExpectType(node.input(1), {kInt32, kInt16}, "its k");
  }

  Status InferShapes(ShapeContext& node) const override {
    Shape shape = node.input().shape;
    const Tensor& count = node.input(1);
    if (shape.empty() || count.elements() != 1)
      return InvalidArgument("it needs an input with an axis, and one k");
    const int32_t k = count.format.type == kInt16 ? *static_cast<const int16_t*>(count.data)
                                                  : *static_cast<const int32_t*>(count.data);
    if (k < 0 || static_cast<size_t>(k) > shape.back())
      return InvalidArgument("it cannot take ", k, " of ", shape.back(), " elements");
    if (shape.back() > (node.output(1).format.type == kInt16 ? size_t{1} << 15 : size_t{1} << 31)) {
      return InvalidArgument(node.output(1).format.type, " cannot index ", shape.back(),
                             " elements");
    }
    shape.back() = k;
    KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(shape, 0));
    return node.SetOutputShape(shape, 1);
  }

  StepResult Plan(const KernelContext& node) const override {
    const size_t size = node.input().shape.back();
    return PlanTopK({.type = node.input().format.type,
                     .index_type = node.output(1).format.type,
                     .rows = node.input().elements() / size,
                     .size = size,
                     .k = node.output().shape.back()},
                    node.choice());
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.OnlyBatched() && node.input().shape.size() > 1;
  }
};

}  // namespace

std::unique_ptr<Operator> MakeTopkV2() { return std::make_unique<TopK>(); }

}  // namespace kernsmith
