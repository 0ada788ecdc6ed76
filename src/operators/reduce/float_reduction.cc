#include "src/operators/reduce/float_reduction.h"

#include <algorithm>
#include <cmath>

#include "src/configs/select.h"
#include "src/generated/reduce.h"
#include "src/operators/reduce/reduction_walk.h"

namespace kernsmith {
namespace {

ReduceOperation KernelOperation(Reduction reduction) {
  if (reduction == Reduction::kProduct) return ReduceOperation::kProductFloats;
  return reduction == Reduction::kMax || reduction == Reduction::kMin ? ReduceOperation::kMaxFloats
                                                                      : ReduceOperation::kSumFloats;
}

// As in the kernels, NaN wins and -0 is below +0.
double Larger(double a, double b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? b : a;
}

class FloatReduction final : public ReductionStep {
 public:
  FloatReduction(Reduction reduction, const Shape& shape, std::span<const size_t> axes,
                 const KernelChoice& choice)
      : ReductionStep(shape, axes, DataType::kFloat32, DataType::kFloat32),
        reduction_(reduction),
        kernel_(SelectOperation<ReduceKernel>(KernelOperation(reduction), choice)) {}

  const KernelInfo* kernel() const override { return &kernel_.info; }

 private:
  void ReducePiece(const std::byte* input, size_t outputs, void* output) const override {
    auto* results = static_cast<float*>(output);
    const double divisor = reduction_ == Reduction::kMean ? static_cast<double>(count()) : 1;
    const auto reduce = [&](ReduceArgs matrix) {
      matrix.output = results;
      matrix.flip = reduction_ == Reduction::kMin ? 0x80 : 0;
      kernel_.run(matrix);
    };
    if (is_one_matrix()) {
      ReduceArgs matrix = Matrix(input, outputs, count());
      matrix.divisor = static_cast<float>(divisor);
      return reduce(matrix);
    }
    double totals[kLongestPiece];
    std::fill_n(totals, outputs, Identity());
    ForEachMatrix(input, outputs, [&](const ReduceArgs& matrix) {
      reduce(matrix);
      for (size_t i = 0; i < outputs; ++i) totals[i] = Combine(totals[i], results[i]);
    });
    for (size_t i = 0; i < outputs; ++i) results[i] = static_cast<float>(totals[i] / divisor);
  }

  double Identity() const {
    if (reduction_ == Reduction::kMax) return -HUGE_VAL;
    if (reduction_ == Reduction::kMin) return HUGE_VAL;
    return reduction_ == Reduction::kProduct ? 1 : 0;
  }

  double Combine(double a, double b) const {
    if (reduction_ == Reduction::kMax) return Larger(a, b);
    if (reduction_ == Reduction::kMin) return -Larger(-a, -b);
    return reduction_ == Reduction::kProduct ? a * b : a + b;
  }

  Reduction reduction_;
  const ReduceKernel& kernel_;
};

}  // namespace

StepResult PlanFloatReduction(Reduction reduction, const Shape& shape, std::span<const size_t> axes,
                              const KernelChoice& choice) {
  return MakeStep<FloatReduction>(reduction, shape, axes, choice);
}

}  // namespace kernsmith
