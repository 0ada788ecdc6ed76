// What operators share that work along the last axis of one input, and keep its shape.
#pragma once

#include "src/runtime/operator.h"

namespace kernsmith {

class RowOperator : public Operator {
 public:
  Status InferShapes(ShapeContext& node) const override {
    if (node.input().shape.empty())
      return InvalidArgument("its input is a scalar; it needs an axis");
    return node.SetOutputShape(node.input().shape);
  }

  bool KeepsItemsApart(const BatchContext& node) const override {
    return node.input().shape.size() > 1;
  }
};

inline bool IsNarrowFloat(const Tensor& tensor) {
  return tensor.format.type == DataType::kFloat16 || tensor.format.type == DataType::kBfloat16;
}

}  // namespace kernsmith
