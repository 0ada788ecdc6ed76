#include "src/operators/movement/moves.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "src/base/quantization.h"

namespace kernsmith {
namespace {

class Moves final : public Step {
 public:
  Moves(std::span<const Move> moves, const TensorFormat& format, bool one_for_each_output,
        const KernelChoice& choice)
      : zero_(ZeroElement(format)), one_for_each_output_(one_for_each_output) {
    const size_t element_bytes = ElementSize(format.type);
    for (const Move& move : moves) {
      copies_.push_back({move.source, static_cast<size_t>(move.from.offset) * element_bytes,
                         move.output, static_cast<size_t>(move.to.offset) * element_bytes,
                         CopyBetween(move.from, move.to, element_bytes, choice)});
    }
  }

  const KernelInfo* kernel() const override { return &copies_[0].copy.kernel(); }

  std::optional<Part> OutputAsPart(size_t output) const override {
    if (!one_for_each_output_ || !copies_[output].copy.contiguous()) return {};
    return Part{copies_[output].source, copies_[output].source_offset};
  }

  Status Run(const StepArgs& args) const override {
    for (const Planned& move : copies_) {
      if (move.copy.empty()) continue;
      move.copy.Run(Source(args, move.source) + move.source_offset,
                    args.output(move.output) + move.output_offset, args.scheduler);
    }
    return {};
  }

 private:
  struct Planned {
    size_t source;
    size_t source_offset;
    size_t output;
    size_t output_offset;
    StridedCopy copy;
  };

  const std::byte* Source(const StepArgs& args, size_t source) const {
    if (source == Move::kZero) return reinterpret_cast<const std::byte*>(&zero_);
    return source == Move::kOutput ? args.output() : args.input(source);
  }

  uint64_t zero_;
  bool one_for_each_output_;
  std::vector<Planned> copies_;
};

}  // namespace

uint64_t ZeroElement(const TensorFormat& format) {
  if (IsQuantized(format.type)) return static_cast<uint8_t>(format.zero_point);
  return IsInt16Codes(format) ? static_cast<uint16_t>(format.zero_point) : 0;
}

StridedCopy CopyBetween(const View& from, const View& to, size_t element_bytes,
                        const KernelChoice& choice) {
  // The strides of an empty tensor, and of an axis with one index, may be anything.
  if (std::ranges::count(to.shape, 0) > 0) return {{}, 0, choice};
  const auto bytes = static_cast<ptrdiff_t>(element_bytes);
  std::vector<Loop<2>> loops;
  for (size_t axis = 0; axis < to.shape.size(); ++axis) {
    if (to.shape[axis] == 1) continue;
    const Loop<2> loop = {to.shape[axis], {from.strides[axis] * bytes, to.strides[axis] * bytes}};
    const auto is_inner = [&](const Loop<2>& other) { return other.strides[1] < loop.strides[1]; };
    loops.insert(std::ranges::find_if(loops, is_inner), loop);
  }
  LoopNest<2> nest;
  for (const Loop<2>& loop : loops) nest.AddInnermost(loop);
  return {std::move(nest), element_bytes, choice};
}

StepResult PlanMoves(std::span<const Move> moves, const TensorFormat& format,
                     const KernelChoice& choice) {
  return MakeStep<Moves>(moves, format, /*one_for_each_output=*/false, choice);
}

StepResult PlanViews(std::span<const View> views, DataType type, const KernelChoice& choice,
                     size_t input) {
  std::vector<Move> moves;
  moves.reserve(views.size());
  for (const View& view : views)
    moves.push_back({input, view, WholeView(view.shape), moves.size()});
  return MakeStep<Moves>(moves, TensorFormat{type}, /*one_for_each_output=*/true, choice);
}

}  // namespace kernsmith
