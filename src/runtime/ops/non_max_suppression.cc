// NON_MAX_SUPPRESSION_V4, and V5, which can be soft and also gives the scores.

#include "src/operators/detection/non_max_suppression.h"

#include <cstdint>
#include <memory>

#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

constexpr size_t kMostTakenInput = 2;

class NonMaxSuppression final : public Operator {
 public:
  explicit NonMaxSuppression(bool soft) : soft_(soft) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(soft_ ? 6 : 5, 0, soft_ ? 3 : 2));
    for (size_t i = 0; i < node.input_count(); ++i) {
      if (i != kMostTakenInput)
        KERNSMITH_RETURN_IF_ERROR(node.ExpectType(node.input(i), {DataType::kFloat32}, "an input"));
    }
    for (size_t i = 0; i < node.output_count(); ++i) {
      KERNSMITH_RETURN_IF_ERROR(node.ExpectType(
          node.output(i), {soft_ && i == 1 ? DataType::kFloat32 : DataType::kInt32}, "an output"));
    }
    return node.PlanWithIntegers(kMostTakenInput, "number of boxes to take");
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& scores = node.input(1).shape;
    if (scores.size() != 1 || scores[0] > INT32_MAX || node.input(0).shape != Shape{scores[0], 4}) {
      return InvalidArgument("boxes of ", node.input(0).shape, " do not go with scores of ",
                             scores);
    }
    for (size_t i = kMostTakenInput; i < node.input_count(); ++i) {
      if (node.input(i).elements() != 1)
        return InvalidArgument("its input ", i, " must be one number");
    }
    const int64_t most = node.Integers(kMostTakenInput)[0];
    if (most < 0 || most > INT32_MAX) return InvalidArgument("it cannot take ", most, " boxes");
    for (size_t i = 0; i + 1 < node.output_count(); ++i) {
      KERNSMITH_RETURN_IF_ERROR(node.SetOutputShape(Shape{static_cast<size_t>(most)}, i));
    }
    return node.SetOutputShape(Shape{}, node.output_count() - 1);
  }

  StepResult Plan(const KernelContext& node) const override {
    return PlanNonMaxSuppression(
        {.boxes = node.input(1).elements(), .most_taken = node.output().elements(), .soft = soft_});
  }

 private:
  bool soft_;
};

}  // namespace

std::unique_ptr<Operator> MakeNonMaxSuppressionV4() {
  return std::make_unique<NonMaxSuppression>(false);
}
std::unique_ptr<Operator> MakeNonMaxSuppressionV5() {
  return std::make_unique<NonMaxSuppression>(true);
}

}  // namespace kernsmith
