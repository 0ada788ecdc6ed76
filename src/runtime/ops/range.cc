// RANGE: from a start toward a limit, which it does not reach, in steps of a delta.

#include <cmath>
#include <cstdint>

#include "src/runtime/ops/moving.h"

namespace kernsmith {
namespace {

float FloatInput(const NodeView& node, size_t i) {
  return *static_cast<const float*>(node.input(i).data);
}

// 2^64 - 1 if there is no such range.
uint64_t Length(const NodeView& node) {
  if (node.output().format.type == DataType::kFloat32) {
    const float steps = (FloatInput(node, 1) - FloatInput(node, 0)) / FloatInput(node, 2);
    return steps >= 0 && steps < 0x1p62f ? static_cast<uint64_t>(std::ceil(steps)) : UINT64_MAX;
  }
  const int64_t start = node.Integers(0)[0], limit = node.Integers(1)[0],
                delta = node.Integers(2)[0];
  if (delta == 0 || (start != limit && (limit > start) != (delta > 0))) return UINT64_MAX;
  const uint64_t sign = delta > 0 ? 1 : UINT64_MAX;
  const uint64_t span = (static_cast<uint64_t>(limit) - static_cast<uint64_t>(start)) * sign;
  return span == 0 ? 0 : (span - 1) / (static_cast<uint64_t>(delta) * sign) + 1;
}

// An integer T is unsigned, so that the step past the last element may wrap.
template <class T>
StepResult PlanSteps(T start, T delta, size_t count) {
  return PlanWriter([=](const StepArgs& args) {
    T value = start;
    for (size_t i = 0; i < count; ++i, value += delta) args.output<T>()[i] = value;
  });
}

class Range final : public Operator {
 public:
  Status Check(CheckContext& node) override {
    KERNSMITH_RETURN_IF_ERROR(node.ExpectOperands(3));
    for (size_t i = 0; i < 3; ++i) {
      KERNSMITH_RETURN_IF_ERROR(node.ExpectOutputsLike(i));
      node.PlanWith(i);
    }
    return node.ExpectType(node.output(), {DataType::kFloat32, DataType::kInt32, DataType::kInt64},
                           "its output");
  }

  Status InferShapes(ShapeContext& node) const override {
    for (size_t i = 0; i < 3; ++i)
      KERNSMITH_RETURN_IF_ERROR(ExpectOneElement(node.input(i), "each input"));
    const uint64_t length = Length(node);
    if (length > INT32_MAX)
      return InvalidArgument("its delta does not reach its limit in 2^31 steps");
    return node.SetOutputShape(Shape{static_cast<size_t>(length)});
  }

  StepResult Plan(const KernelContext& node) const override {
    const size_t count = node.output().elements();
    if (const DataType type = node.output().format.type; type != DataType::kFloat32) {
      const int64_t start = node.Integers(0)[0], delta = node.Integers(2)[0];
      return type == DataType::kInt32 ? PlanSteps<uint32_t>(start, delta, count)
                                      : PlanSteps<uint64_t>(start, delta, count);
    }
    const float start = FloatInput(node, 0), delta = FloatInput(node, 2);
    // TensorFlow Lite adds the delta again and again, which drifts.
    if (node.choice().requantization == Requantization::kTflite)
      return PlanSteps(start, delta, count);
    return PlanWriter([=](const StepArgs& args) {
      for (size_t i = 0; i < count; ++i) {
        args.output<float>()[i] = static_cast<float>(start + static_cast<double>(i) * delta);
      }
    });
  }
};

}  // namespace

std::unique_ptr<Operator> MakeRange() { return std::make_unique<Range>(); }

}  // namespace kernsmith
