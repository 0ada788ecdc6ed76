#include "src/operators/movement/pad.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/copy.h"
#include "src/operators/movement/moves.h"

namespace kernsmith {
namespace {

// One padded axis, with the unpadded axes inside it merged in. Each of its items is the whole of
// the level within.
struct Level {
  size_t items;
  size_t input_stride;
  size_t output_stride;
  size_t bytes_before;
  size_t bytes_after;

  size_t input_bytes() const { return items * input_stride; }
  size_t output_bytes() const { return bytes_before + items * output_stride + bytes_after; }
};

// Innermost first, and at least two: the bytes of a row, and rows.
std::vector<Level> LevelsOf(const Shape& shape, std::span<const PadAxis> amounts,
                            size_t element_bytes) {
  std::vector<Level> levels = {{element_bytes, 1, 1, 0, 0}};
  const auto open_level = [&] {
    levels.push_back({1, levels.back().input_bytes(), levels.back().output_bytes(), 0, 0});
  };
  for (size_t axis = shape.size(); axis-- > 0;) {
    // A level of one item on the outside would leave nothing to share among threads.
    if (shape[axis] == 1 && amounts[axis].before + amounts[axis].after == 0) continue;
    if (levels.back().bytes_before + levels.back().bytes_after > 0) open_level();
    Level& level = levels.back();
    const size_t slab_bytes = level.output_bytes();
    level.items *= shape[axis];
    level.bytes_before = amounts[axis].before * slab_bytes;
    level.bytes_after = amounts[axis].after * slab_bytes;
  }
  if (levels.size() == 1) open_level();
  return levels;
}

// Writes each byte once, with elements that fit the copy kernel's fill. The input is not empty.
class Pad final : public Step {
 public:
  Pad(std::vector<Level> levels, const TensorFormat& format, std::optional<size_t> value_input,
      const CopyKernel& kernel)
      : levels_(std::move(levels)),
        element_bytes_(ElementSize(format.type)),
        zero_(static_cast<uint32_t>(ZeroElement(format))),
        value_input_(value_input),
        kernel_(kernel) {}

  const KernelInfo* kernel() const override { return &kernel_.info; }

  Status Run(const StepArgs& args) const override {
    uint32_t fill = zero_;
    if (value_input_) std::memcpy(&fill, args.input(*value_input_), element_bytes_);
    for (size_t bytes = element_bytes_; bytes < sizeof(fill); bytes *= 2) fill |= fill << 8 * bytes;
    const Level& top = levels_.back();
    const Cost cost = CostOfBytes(2 * static_cast<double>(top.output_bytes()));
    args.scheduler.Run(top.items, cost, [&](ItemRange items, std::byte*) {
      RunLevel(levels_.size() - 1, args.input(), args.output(), items, fill);
    });
    return {};
  }

 private:
  void RunLevel(size_t depth, const std::byte* input, std::byte* output, ItemRange items,
                uint32_t fill) const {
    const Level& level = levels_[depth];
    if (items.begin == 0) Fill(output, level.bytes_before, fill);
    output += level.bytes_before;
    if (depth == 1) {
      const Level& row = levels_[0];
      kernel_.run({.input = input + items.begin * level.input_stride,
                   .output = output + items.begin * level.output_stride,
                   .rows = items.size(),
                   .bytes = row.items,
                   .input_stride = static_cast<ptrdiff_t>(level.input_stride),
                   .output_stride = static_cast<ptrdiff_t>(level.output_stride),
                   .pad_before = row.bytes_before,
                   .pad_after = row.bytes_after,
                   .fill = fill});
    } else {
      for (size_t i = items.begin; i < items.end; ++i) {
        RunLevel(depth - 1, input + i * level.input_stride, output + i * level.output_stride,
                 {0, levels_[depth - 1].items}, fill);
      }
    }
    if (items.end == level.items) {
      Fill(output + level.items * level.output_stride, level.bytes_after, fill);
    }
  }

  void Fill(std::byte* output, size_t bytes, uint32_t fill) const {
    if (bytes > 0) kernel_.run({.output = output, .rows = 1, .pad_after = bytes, .fill = fill});
  }

  std::vector<Level> levels_;
  size_t element_bytes_;
  uint32_t zero_;
  std::optional<size_t> value_input_;
  const CopyKernel& kernel_;
};

// Where the input lies in the output, along the axes before `end`.
View Interior(const Shape& shape, std::span<const PadAxis> amounts, const Shape& padded,
              size_t end) {
  View view = WholeView(padded);
  for (size_t axis = 0; axis < end; ++axis) {
    view = Narrowed(std::move(view), axis, {amounts[axis].before, shape[axis]});
  }
  return view;
}

}  // namespace

Result<Shape> PaddedShape(const Shape& shape, std::span<const PadAxis> amounts) {
  if (amounts.size() != shape.size()) {
    return InvalidArgument("there are ", amounts.size(), " pairs of amounts for shape ", shape);
  }
  Shape padded = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    padded[axis] =
        SaturatingSum(shape[axis], SaturatingSum(amounts[axis].before, amounts[axis].after));
  }
  return padded;
}

StepResult PlanPad(const Shape& shape, std::span<const PadAxis> amounts, const TensorFormat& format,
                   const KernelChoice& choice, std::optional<size_t> value_input) {
  KERNSMITH_ASSIGN_OR_RETURN(const Shape padded, PaddedShape(shape, amounts));
  const size_t element_bytes = ElementSize(format.type);
  if (SaturatingProduct(padded) > PTRDIFF_MAX / element_bytes) {
    return InvalidArgument("padded shape ", padded, " has more elements than memory can hold");
  }
  if (padded == shape) return PlanCopy(SaturatingProduct(shape) * element_bytes);
  if (element_bytes <= sizeof(CopyArgs::fill) && SaturatingProduct(shape) > 0) {
    return MakeStep<Pad>(LevelsOf(shape, amounts, element_bytes), format, value_input,
                         SelectKernel<CopyKernel>(choice));
  }
  const Move moves[] = {FillMove(value_input.value_or(Move::kZero), padded),
                        {0, WholeView(shape), Interior(shape, amounts, padded, shape.size())}};
  return PlanMoves(moves, format, choice);
}

Result<Shape> MirroredShape(const Shape& shape, std::span<const PadAxis> amounts, Mirror mirror) {
  KERNSMITH_ASSIGN_OR_RETURN(Shape padded, PaddedShape(shape, amounts));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const size_t most = std::max(amounts[axis].before, amounts[axis].after);
    if (most > 0 && most - (mirror == Mirror::kSymmetric ? 1 : 0) >= shape[axis]) {
      return InvalidArgument("axis ", axis, " of shape ", shape, " is too short to mirror ", most,
                             " elements");
    }
  }
  return padded;
}

// From the innermost axis outward, so that each reflects slabs that are already padded.
StepResult PlanMirrorPad(const Shape& shape, std::span<const PadAxis> amounts, Mirror mirror,
                         DataType type, const KernelChoice& choice) {
  KERNSMITH_ASSIGN_OR_RETURN(const Shape padded, MirroredShape(shape, amounts, mirror));
  const size_t skipped = mirror == Mirror::kReflect ? 1 : 0;
  std::vector<Move> moves = {{0, WholeView(shape), Interior(shape, amounts, padded, shape.size())}};
  for (size_t axis = shape.size(); axis-- > 0;) {
    const View slabs = Interior(shape, amounts, padded, axis);
    const auto reflect = [&](size_t from, size_t to, size_t count) {
      if (count == 0) return;
      moves.push_back({Move::kOutput, Narrowed(slabs, axis, {from, count, -1}),
                       Narrowed(slabs, axis, {to, count})});
    };
    const auto [before, after] = amounts[axis];
    const size_t end = before + shape[axis];
    reflect(2 * before - 1 + skipped, 0, before);
    reflect(end - 1 - skipped, end, after);
  }
  return PlanMoves(moves, {type}, choice);
}

}  // namespace kernsmith
