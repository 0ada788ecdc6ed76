#include "src/operators/reduce/cumulative_sum.h"

#include <algorithm>
#include <cstdint>

#include "src/base/sizes.h"

namespace kernsmith {
namespace {

template <class Element, class Sum>
class CumulativeSum final : public Step {
 public:
  CumulativeSum(AxisView view, bool exclusive, bool reverse)
      : view_(view), exclusive_(exclusive), reverse_(reverse) {}

  Status Run(const StepArgs& args) const override {
    const size_t slab = view_.size * view_.inner;
    if (slab == 0) return {};
    const size_t strips = DivideRoundUp(view_.inner, kStripWidth);
    const Cost cost = 0.5 * static_cast<double>(view_.outer * slab);
    args.scheduler.Run(view_.outer * strips, cost, [&](ItemRange range, std::byte* /*scratch*/) {
      for (size_t item = range.begin; item < range.end; ++item) {
        const size_t column = item % strips * kStripWidth;
        const size_t start = item / strips * slab + column;
        const Element* input = args.input<Element>() + start;
        Element* output = args.output<Element>() + start;
        if (view_.inner == 1) {
          SumStrip(input, output, 1);  // A constant width keeps the sum in a register.
        } else {
          SumStrip(input, output, std::min(kStripWidth, view_.inner - column));
        }
      }
    });
    return {};
  }

 private:
  static constexpr size_t kStripWidth = 256;

  [[gnu::always_inline]] void SumStrip(const Element* input, Element* output, size_t width) const {
    const bool exclusive = exclusive_;
    Sum sums[kStripWidth];
    std::fill_n(sums, width, Sum{0});
    for (size_t step = 0; step < view_.size; ++step) {
      const size_t row = (reverse_ ? view_.size - 1 - step : step) * view_.inner;
      for (size_t i = 0; i < width; ++i) {
        const Sum before = sums[i];
        sums[i] += input[row + i];
        output[row + i] = static_cast<Element>(exclusive ? before : sums[i]);
      }
    }
  }

  AxisView view_;
  bool exclusive_;
  bool reverse_;
};

}  // namespace

StepResult PlanCumulativeSum(AxisView view, DataType type, bool exclusive, bool reverse) {
  if (type == DataType::kFloat32) {
    return MakeStep<CumulativeSum<float, double>>(view, exclusive, reverse);
  }
  if (type == DataType::kInt32) {
    return MakeStep<CumulativeSum<uint32_t, uint32_t>>(view, exclusive, reverse);
  }
  return MakeStep<CumulativeSum<uint64_t, uint64_t>>(view, exclusive, reverse);
}

}  // namespace kernsmith
