#include "src/operators/reduce/window_sum.h"

#include <algorithm>

#include "src/base/errors.h"
#include "src/operators/reduce/row_step.h"

namespace kernsmith {
namespace {

class WindowSum final : public RowStep {
 public:
  WindowSum(const Shape& shape, size_t radius, bool omits_last)
      : RowStep(shape, DataType::kFloat32, DataType::kFloat32,
                0.2 * static_cast<double>(radius + 1)),
        radius_(radius),
        end_(omits_last ? radius : radius + 1) {}

  bool MayOverwrite(size_t /*input*/) const override { return false; }

 private:
  void RunRows(const void* input, void* output, size_t rows) const override {
    const size_t size = columns();
    for (size_t row = 0; row < rows; ++row) {
      const float* __restrict values = static_cast<const float*>(input) + row * size;
      float* __restrict sums = static_cast<float*>(output) + row * size;
      for (size_t i = 0; i < size; ++i) sums[i] = end_ > 0 ? values[i] : 0;
      for (size_t distance = 1; distance <= radius_; ++distance) {
        for (size_t i = distance; i < size; ++i) sums[i] += values[i - distance];
        if (distance == end_) break;
        for (size_t i = distance; i < size; ++i) sums[i - distance] += values[i];
      }
    }
  }

  size_t radius_;
  size_t end_;  // The first distance ahead that is outside the window.
};

}  // namespace

StepResult PlanWindowSum(const Shape& shape, size_t radius, bool omits_last) {
  if (shape.empty()) return InvalidArgument("the input is a scalar; it needs an axis");
  return MakeStep<WindowSum>(shape, std::min(radius, shape.back()), omits_last);
}

}  // namespace kernsmith
