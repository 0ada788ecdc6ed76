// SHAPE and PACK, with which converters compute a RESHAPE's target. Both then fold at load.

#include <algorithm>
#include <cstring>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/runtime/ops/layer_step.h"

namespace kernsmith {
namespace {

template <class Integer>
class ShapeStep final : public Step {
 public:
  explicit ShapeStep(Shape shape) : shape_(std::move(shape)) {}

  void Run(const StepArgs& args) const override {
    std::ranges::transform(shape_, static_cast<Integer*>(args.outputs[0]),
                           [](size_t size) { return static_cast<Integer>(size); });
  }

 private:
  Shape shape_;
};

class PackStep final : public Step {
 public:
  PackStep(size_t inputs, size_t runs, size_t run_bytes)
      : inputs_(inputs), runs_(runs), run_bytes_(run_bytes) {}

  void Run(const StepArgs& args) const override {
    auto* output = static_cast<std::byte*>(args.outputs[0]);
    for (size_t run = 0; run < runs_; ++run) {
      for (size_t i = 0; i < inputs_; ++i, output += run_bytes_) {
        std::memcpy(output, static_cast<const std::byte*>(args.inputs[i]) + run * run_bytes_,
                    run_bytes_);
      }
    }
  }

 private:
  size_t inputs_, runs_, run_bytes_;
};

}  // namespace

StepResult PrepareShape(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(1));
  const Shape& shape = node.input(0).shape;
  node.IgnoreInput(0);
  KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape({shape.size()}));
  const DataType type = node.output().format.type;
  if (type == DataType::kInt32) return MakeStep<ShapeStep<int32_t>>(shape);
  if (type == DataType::kInt64) return MakeStep<ShapeStep<int64_t>>(shape);
  return InvalidArgument("its output is ", type, ", not int32 or int64");
}

StepResult PreparePack(NodeContext& node) {
  KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(std::max<size_t>(node.input_count(), 1)));
  const Tensor& first = node.input(0);
  for (size_t i = 0; i < node.input_count(); ++i) {
    const Tensor& input = node.input(i);
    KERNSMITH_RETURN_IF_ERROR(ExpectSameType(input, node.output()));
    KERNSMITH_RETURN_IF_ERROR(ExpectOneScale(input));
    if (input.format != node.output().format) return Unsupported("it changes the quantization");
    if (input.shape != first.shape) {
      return InvalidArgument("it cannot stack ", first.shape, " and ", input.shape);
    }
  }
  Shape shape = first.shape;
  KERNSMITH_ASSIGN_OR_RETURN(const size_t axis, ResolveAxis(node.options().axis, shape.size() + 1));
  shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), node.input_count());
  KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(shape));
  const size_t runs = SaturatingProduct(std::span(shape).first(axis));
  return MakeStep<PackStep>(node.input_count(), runs, first.bytes() / runs);
}

}  // namespace kernsmith
