#include "src/operators/reduce/reduction_walk.h"

#include "src/base/sizes.h"

namespace kernsmith {

ReductionStep::ReductionStep(const Shape& shape, std::span<const size_t> axes, DataType input,
                             DataType output)
    : input_bytes_(ElementSize(input)), output_bytes_(ElementSize(output)) {
  const Strides strides = DenseStrides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    LoopNest<1>& nest = std::ranges::count(axes, axis) > 0 ? repeats_ : kept_;
    nest.AddInnermost({shape[axis], {strides[axis]}});
  }
  count_ = repeats_.turns();
  if (count_ == 0) {
    outputs_ = kept_.turns();
    kept_ = {};
    return;
  }
  const Loop<1> kept = kept_.PopInnermost();
  const Loop<1> reduced = repeats_.PopInnermost();
  if (kept.strides[0] != 1) direction_ = ReduceDirection::kEachRow;
  outputs_ = kept.size;
  size_ = reduced.size;
  row_stride_ = static_cast<size_t>((kept.strides[0] == 1 ? reduced : kept).strides[0]);
}

Status ReductionStep::Run(const StepArgs& args) const {
  const bool each_row = direction_ == ReduceDirection::kEachRow;
  const size_t output_step = count_ == 0 ? 0 : each_row ? row_stride_ : 1;
  // Threads get whole vectors of columns.
  const size_t grain = each_row ? 1 : 32;
  const size_t grains = DivideRoundUp(outputs_, grain);
  const size_t turns = kept_.turns();
  const Cost cost =
      CostOfBytes(static_cast<double>(turns * outputs_ * input_bytes_ * (count_ + 1)));
  args.scheduler.Run(turns * grains, cost, [&](ItemRange range, std::byte* /*scratch*/) {
    size_t turn = range.begin / grains;
    kept_.ForEach({turn, DivideRoundUp(range.end, grains)}, [&](LoopNest<1>::Offsets offsets) {
      const size_t begin = (std::max(range.begin, turn * grains) - turn * grains) * grain;
      const size_t end = std::min(outputs_, (range.end - turn * grains) * grain);
      for (size_t first = begin; first < end; first += kLongestPiece) {
        const size_t start = static_cast<size_t>(offsets[0]) + first * output_step;
        ReducePiece(args.input() + start * input_bytes_, std::min(kLongestPiece, end - first),
                    args.output() + (turn * outputs_ + first) * output_bytes_);
      }
      ++turn;
    });
  });
  return {};
}

}  // namespace kernsmith
