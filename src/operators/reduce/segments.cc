#include "src/operators/reduce/segments.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "src/base/errors.h"
#include "src/base/sizes.h"

namespace kernsmith {
namespace {

// Sums and products are made in `Wide`: a double, or an unsigned integer, which wraps.
template <class Element, class Wide>
class SegmentReduction final : public Step {
 public:
  SegmentReduction(Reduction reduction, SegmentSizes sizes)
      : reduction_(reduction), sizes_(sizes) {}

  size_t scratch_bytes() const override {
    return SaturatingProduct(
        {sizes_.segments, std::min(sizes_.columns, kStripWidth), sizeof(Wide)});
  }

  Status Run(const StepArgs& args) const override {
    for (size_t row = 0; row < sizes_.rows; ++row) {
      const int32_t segment = args.input<int32_t>(1)[row];
      if (segment >= 0 && static_cast<size_t>(segment) >= sizes_.segments) {
        return InvalidArgument("segment ", segment, " is out of range: there are ",
                               sizes_.segments);
      }
    }
    using Limits = std::numeric_limits<Element>;
    switch (reduction_) {
      case Reduction::kMax:
        Fold(args, Limits::lowest(),
             [](Element a, Element b) { return a < b || std::isnan(b) ? b : a; });
        break;
      case Reduction::kMin:
        Fold(args, Limits::max(),
             [](Element a, Element b) { return b < a || std::isnan(b) ? b : a; });
        break;
      case Reduction::kProduct:
        Fold(args, Wide{1}, [](Wide a, Wide b) { return a * b; });
        break;
      default:
        Fold(args, Wide{0}, [](Wide a, Wide b) { return a + b; });
    }
    return {};
  }

 private:
  static constexpr size_t kStripWidth = 64;

  template <class Total, class Combine>
  void Fold(const StepArgs& args, Total identity, Combine combine) const {
    const size_t columns = sizes_.columns;
    const Cost cost = 0.5 * static_cast<double>(sizes_.rows * columns);
    const auto fold_strips = [&](ItemRange strips, std::byte* scratch) {
      auto* totals = reinterpret_cast<Total*>(scratch);
      for (size_t strip = strips.begin; strip < strips.end; ++strip) {
        const size_t first = strip * kStripWidth;
        const size_t width = std::min(kStripWidth, columns - first);
        std::fill_n(totals, sizes_.segments * width, identity);
        for (size_t row = 0; row < sizes_.rows; ++row) {
          const int32_t segment = args.input<int32_t>(1)[row];
          if (segment < 0) continue;
          const Element* input = args.input<Element>() + row * columns + first;
          Total* total = totals + static_cast<size_t>(segment) * width;
          for (size_t i = 0; i < width; ++i)
            total[i] = combine(total[i], static_cast<Total>(input[i]));
        }
        for (size_t segment = 0; segment < sizes_.segments; ++segment) {
          Element* output = args.output<Element>() + segment * columns + first;
          for (size_t i = 0; i < width; ++i) {
            output[i] = static_cast<Element>(totals[segment * width + i]);
          }
        }
      }
    };
    args.scheduler.Run(DivideRoundUp(columns, kStripWidth), cost, fold_strips);
  }

  Reduction reduction_;
  SegmentSizes sizes_;
};

}  // namespace

StepResult PlanSegmentReduction(Reduction reduction, SegmentSizes sizes, DataType type) {
  if (type == DataType::kFloat32)
    return MakeStep<SegmentReduction<float, double>>(reduction, sizes);
  return MakeStep<SegmentReduction<int32_t, uint32_t>>(reduction, sizes);
}

}  // namespace kernsmith
