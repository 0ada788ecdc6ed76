// SEGMENT_SUM, and UNSORTED_SEGMENT_SUM, _PROD, _MAX and _MIN.

#include <algorithm>

#include "src/base/sizes.h"
#include "src/operators/reduce/segments.h"
#include "src/runtime/operator.h"

namespace kernsmith {
namespace {

class UnsortedSegments final : public Operator {
 public:
  explicit UnsortedSegments(Reduction reduction) : reduction_(reduction) {}

  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(3));
    KERNSMITH_RETURN_IF_ERROR(
        node.ExpectType(node.input(), {DataType::kFloat32, DataType::kInt32}, "its input"));
    KERNSMITH_RETURN_IF_ERROR(
        node.ExpectType(node.input(1), {DataType::kInt32}, "its list of segments"));
    KERNSMITH_RETURN_IF_ERROR(node.PlanWithIntegers(2, "number of segments"));
    return node.ExpectOutputsLike();
  }

  Status InferShapes(ShapeContext& node) const override {
    const Shape& rows = node.input().shape;
    const Shape& segments = node.input(1).shape;
    if (segments.size() > rows.size() ||
        !std::equal(segments.begin(), segments.end(), rows.begin())) {
      return InvalidArgument("segments of shape ", segments, " do not suit ", rows);
    }
    const std::vector<int64_t> count = node.Integers(2);
    if (count.size() != 1 || count[0] < 0 || count[0] > INT32_MAX) {
      return InvalidArgument("its number of segments must be one number from 0 to 2^31 - 1");
    }
    Shape shape(rows.begin() + std::ssize(segments), rows.end());
    shape.insert(shape.begin(), static_cast<size_t>(count[0]));
    return node.SetOutputShape(std::move(shape));
  }

  StepResult Plan(const KernelContext& node) const override {
    const size_t segments = node.output().shape[0];
    return PlanSegmentReduction(
        reduction_, {node.input(1).elements(), node.output().elements() / segments, segments},
        node.input().format.type);
  }

 private:
  Reduction reduction_;
};

// There are as many segments as the list needs.
class SegmentSum final : public LoweredOperator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(2));
    KERNSMITH_RETURN_IF_ERROR(
        node.ExpectType(node.input(1), {DataType::kInt32}, "its list of segments"));
    const TensorId rows = node.input_ids()[0], segments = node.input_ids()[1];
    const TensorId last = node.AddResult({DataType::kInt32});
    const TensorId bounded = node.AddResult({DataType::kInt32});
    const TensorId count = node.AddResult({DataType::kInt32});
    node.Emit("REDUCE_MAX", {segments, node.AddIntegers({0})}, {last});
    node.Emit("MAXIMUM", {last, node.AddIntegers({-1})}, {bounded});  // The list may be empty.
    node.Emit("ADD", {bounded, node.AddIntegers({1})}, {count});
    node.Emit("UNSORTED_SEGMENT_SUM", {rows, segments, count}, node.output_ids());
    return {};
  }
};

}  // namespace

std::unique_ptr<Operator> MakeSegmentSum() { return std::make_unique<SegmentSum>(); }
std::unique_ptr<Operator> MakeUnsortedSegmentSum() {
  return std::make_unique<UnsortedSegments>(Reduction::kSum);
}
std::unique_ptr<Operator> MakeUnsortedSegmentProd() {
  return std::make_unique<UnsortedSegments>(Reduction::kProduct);
}
std::unique_ptr<Operator> MakeUnsortedSegmentMax() {
  return std::make_unique<UnsortedSegments>(Reduction::kMax);
}
std::unique_ptr<Operator> MakeUnsortedSegmentMin() {
  return std::make_unique<UnsortedSegments>(Reduction::kMin);
}

}  // namespace kernsmith
