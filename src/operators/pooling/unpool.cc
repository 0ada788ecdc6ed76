#include "src/operators/pooling/unpool.h"

#include <algorithm>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/kernels/pooling/pool.h"

namespace kernsmith {
namespace {

class MaxUnpool final : public Step {
 public:
  MaxUnpool(Shape shape, size_t window_height, size_t window_width)
      : shape_(std::move(shape)), height_(window_height), width_(window_width) {}

  Status Run(const StepArgs& args) const override {
    const size_t count = SaturatingProduct(shape_);
    const auto cells = static_cast<float>(height_ * width_);
    const float* places = args.input<float>(1);
    const auto is_outside = [cells](float place) { return !(place >= 0) | !(place < cells); };
    if (std::count_if(places, places + count, is_outside) > 0) {
      return InvalidArgument("index ", *std::find_if(places, places + count, is_outside),
                             " is out of range for a window of ", height_ * width_, " cells");
    }
    if (count == 0) return {};
    const size_t row_size = shape_[2] * shape_[3];
    const Cost cost = CostOfBytes(2.0 * sizeof(float) * cells * static_cast<double>(count));
    args.scheduler.Run(shape_[0] * shape_[1] * height_, cost, [&](ItemRange rows, std::byte*) {
      for (size_t row = rows.begin; row < rows.end; ++row) {
        const size_t source = row / height_ * row_size;
        WriteRow(args.input<float>() + source, places + source, row % height_ * width_,
                 args.output<float>() + row * row_size * width_);
      }
    });
    return {};
  }

 private:
  // Selects instead of scattering, which writes each element once and lets the loop be vectorized.
  void WriteRow(const float* values, const float* places, size_t first_place,
                float* __restrict output) const {
    const size_t channels = shape_[3];
    for (size_t x = 0; x < shape_[2]; ++x, values += channels, places += channels) {
      for (size_t column = 0; column < width_; ++column, output += channels) {
        const auto place = static_cast<int32_t>(first_place + column);
        for (size_t c = 0; c < channels; ++c) {
          const float value = values[c];
          output[c] = static_cast<int32_t>(places[c]) == place ? value : 0;
        }
      }
    }
  }

  Shape shape_;
  size_t height_;
  size_t width_;
};

}  // namespace

StepResult PlanMaxUnpool(const Shape& shape, size_t window_height, size_t window_width) {
  if (SaturatingProduct({window_height, window_width}) > kMaxPlaces) {
    return Unsupported("its window has more than ", kMaxPlaces,
                       " cells, which floats cannot count");
  }
  return MakeStep<MaxUnpool>(shape, window_height, window_width);
}

}  // namespace kernsmith
