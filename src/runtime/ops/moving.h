// What the operators that move elements share.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "src/operators/movement/pad.h"
#include "src/operators/movement/view.h"
#include "src/runtime/operator.h"

namespace kernsmith {

// Its one output is a view of one input.
class ViewOperator : public Operator {
 public:
  struct Viewed {
    View view;
    Shape shape;  // The output's. It may group the view's elements into other axes.
  };

  Status InferShapes(ShapeContext& node) const final;
  StepResult Plan(const KernelContext& node) const final;

 protected:
  explicit ViewOperator(size_t source = 0) : source_(source) {}

  virtual Result<Viewed> Look(const NodeView& node) const = 0;

  // For an output that has the view's own shape. A failure passes through.
  static Result<Viewed> AsItIs(const Result<View>& view);

 private:
  size_t source_;
};

// A step that calls write(args), for an output that is made from values known when planning.
template <class Write>
StepResult PlanWriter(Write write) {
  struct Writer final : Step {
    explicit Writer(Write own) : write(std::move(own)) {}
    Status Run(const StepArgs& args) const override {
      write(args);
      return {};
    }
    Write write;
  };
  return MakeStep<Writer>(std::move(write));
}

// Sets an element of an int32 or int64 output.
void WriteInteger(void* output, DataType type, size_t i, size_t value);

// The values of an input that Check passed to PlanWithIntegers, from 0 to 2^31 - 1. `what` names
// it.
Result<Shape> ReadSizes(const NodeView& node, size_t i, const char* what);
// The same, as the amounts before and after each of so many axes.
Result<std::vector<PadAxis>> ReadAmounts(const NodeView& node, size_t i, size_t axes,
                                         const char* what);

inline bool HoldsHalves(const Tensor& tensor) {
  return tensor.format.type == DataType::kFloat16 || tensor.format.type == DataType::kBfloat16;
}

Status ExpectIndices(const Tensor& tensor, const char* what);  // int16, int32 or int64.
Status ExpectOneElement(const Tensor& tensor, const char* what);
Status ExpectImage(const Tensor& tensor);

// For a node that mixes the elements of two inputs in its output. All three must have one type. If
// `second` has another scale, this lowers the node to a QUANTIZE and itself.
Status MixElements(CheckContext& node, size_t first, size_t second, std::string_view op,
                   Attributes attributes = {});

}  // namespace kernsmith
