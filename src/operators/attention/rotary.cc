#include "src/operators/attention/rotary.h"

#include <algorithm>

#include "src/base/errors.h"
#include "src/configs/select.h"
#include "src/generated/f32_rotary.h"
#include "src/operators/base/loop_nest.h"

namespace kernsmith {
namespace {

Shape Leading(const Shape& shape) { return {shape.begin(), shape.end() - 1}; }

class Rotary final : public Step {
 public:
  Rotary(const Shape& input, const Shape& table, const KernelChoice& choice)
      : table_walk_(Leading(input),
                    {BroadcastStrides(Leading(table), Leading(input), table.back())}),
        rows_(table_walk_.PopInnermost()),
        pairs_(input.back() / 2),
        second_half_(table.back() - pairs_),
        kernel_(SelectKernel<F32RotaryKernel>(choice)) {}

  const KernelInfo* kernel() const override { return &kernel_.info; }
  bool MayOverwrite(size_t input) const override { return input == 0; }

  Status Run(const StepArgs& args) const override {
    const size_t all_rows = table_walk_.turns() * rows_.size;
    const auto stride = static_cast<size_t>(rows_.strides[0]);
    const Cost cost = CostOfBytes(static_cast<double>(all_rows * pairs_) * 8 * sizeof(float));
    args.scheduler.Run(all_rows, cost, [&](ItemRange range, std::byte* /*scratch*/) {
      for (size_t row = range.begin; row < range.end;) {
        const size_t count = std::min(range.end - row, rows_.size - row % rows_.size);
        const size_t entry =
            static_cast<size_t>(table_walk_.At(row / rows_.size)[0]) + row % rows_.size * stride;
        kernel_.run({args.input<float>() + row * 2 * pairs_, args.input<float>(1) + entry,
                     args.input<float>(2) + entry, args.output<float>() + row * 2 * pairs_, count,
                     pairs_, stride, second_half_});
        row += count;
      }
    });
    return {};
  }

 private:
  LoopNest<1> table_walk_;
  Loop<1> rows_;  // Of one call.
  size_t pairs_;
  size_t second_half_;
  const F32RotaryKernel& kernel_;
};

}  // namespace

Status CheckRotaryShapes(const Shape& input, const Shape& cos, const Shape& sin) {
  if (cos == sin && !cos.empty() && !input.empty() && input.back() % 2 == 0 &&
      (cos.back() == input.back() || cos.back() == input.back() / 2)) {
    const Result<Shape> both = BroadcastShapes(Leading(input), Leading(cos));
    if (both.ok() && *both == Leading(input)) return {};
  }
  return InvalidArgument("tables of shapes ", cos, " and ", sin, " cannot rotate ", input);
}

StepResult PlanRotary(const Shape& input, const Shape& table, const KernelChoice& choice) {
  return MakeStep<Rotary>(input, table, choice);
}

}  // namespace kernsmith
