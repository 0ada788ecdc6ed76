#include "src/operators/movement/pad.h"

#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/quantization.h"
#include "src/base/sizes.h"
#include "src/configs/copy_config.h"

namespace kernsmith {
namespace {

// One padded axis, with the unpadded axes inside it merged in. A step is one of the level within.
struct Level {
  size_t steps;
  size_t input_stride;
  size_t output_stride;
  size_t bytes_before;
  size_t bytes_after;

  size_t input_bytes() const { return steps * input_stride; }
  size_t output_bytes() const { return bytes_before + steps * output_stride + bytes_after; }
};

// Innermost first, and at least two: the bytes of a row, and rows.
std::vector<Level> MergeAxes(const Shape& shape, std::span<const PadAxis> amounts,
                             size_t element_bytes) {
  std::vector<Level> levels = {{element_bytes, 1, 1, 0, 0}};
  const auto open_level = [&] {
    levels.push_back({1, levels.back().input_bytes(), levels.back().output_bytes(), 0, 0});
  };
  for (size_t axis = shape.size(); axis-- > 0;) {
    // A level of one step on the outside would leave nothing to share among threads.
    if (shape[axis] == 1 && amounts[axis].before + amounts[axis].after == 0) continue;
    if (levels.back().bytes_before + levels.back().bytes_after > 0) open_level();
    Level& level = levels.back();
    const size_t slab_bytes = level.output_bytes();
    level.steps *= shape[axis];
    level.bytes_before = amounts[axis].before * slab_bytes;
    level.bytes_after = amounts[axis].after * slab_bytes;
  }
  if (levels.size() == 1) open_level();
  return levels;
}

class Pad final : public PlannedLayer {
 public:
  Pad(Shape output_shape, std::vector<Level> levels, uint8_t fill, const CopyKernel& kernel)
      : PlannedLayer(std::move(output_shape)),
        levels_(std::move(levels)),
        fill_(fill),
        kernel_(kernel) {}

  const KernelInfo* kernel() const override { return &kernel_.info; }

  void RunShare(const void* input, void* output, Share share) const override {
    if (levels_.back().output_bytes() == 0) return;
    RunLevel(levels_.size() - 1, static_cast<const std::byte*>(input),
             static_cast<std::byte*>(output), share);
  }

 private:
  void RunLevel(size_t depth, const std::byte* input, std::byte* output, Share share) const {
    const Level& level = levels_[depth];
    const ItemRange steps = share.Of(level.steps);
    if (share.index == 0) std::memset(output, fill_, level.bytes_before);
    output += level.bytes_before;
    if (depth == 1) {
      const Level& row = levels_[0];
      kernel_.run({.input = input + steps.first * level.input_stride,
                   .output = output + steps.first * level.output_stride,
                   .rows = steps.size(),
                   .bytes = row.steps,
                   .input_stride = static_cast<ptrdiff_t>(level.input_stride),
                   .output_stride = static_cast<ptrdiff_t>(level.output_stride),
                   .pad_before = row.bytes_before,
                   .pad_after = row.bytes_after,
                   .fill = fill_});
    } else {
      for (size_t i = steps.first; i < steps.end; ++i) {
        RunLevel(depth - 1, input + i * level.input_stride, output + i * level.output_stride, {});
      }
    }
    if (share.index + 1 == share.count) {
      std::memset(output + level.steps * level.output_stride, fill_, level.bytes_after);
    }
  }

  std::vector<Level> levels_;
  uint8_t fill_;
  const CopyKernel& kernel_;
};

}  // namespace

LayerResult PlanPad(const Shape& shape, std::span<const PadAxis> amounts,
                    const TensorFormat& format, const KernelChoice& choice) {
  KERNSMITH_RETURN_IF_ERROR(CheckInputFormat(format));
  if (amounts.size() != shape.size()) {
    return InvalidArgument("there are ", amounts.size(), " pairs of amounts for shape ", shape);
  }
  Shape padded = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    padded[axis] =
        SaturatingSum(shape[axis], SaturatingSum(amounts[axis].before, amounts[axis].after));
  }
  const size_t element_bytes = ElementSize(format.type);
  if (SaturatingProduct(padded) > PTRDIFF_MAX / element_bytes) {
    return InvalidArgument("padded shape ", padded, " has more elements than memory can hold");
  }
  const auto fill = static_cast<uint8_t>(IsQuantized(format.type) ? format.zero_point : 0);
  return MakeLayer<Pad>(padded, MergeAxes(shape, amounts, element_bytes), fill,
                        SelectCopyKernel(choice));
}

}  // namespace kernsmith
