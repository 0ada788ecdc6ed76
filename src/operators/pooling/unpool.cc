#include "src/operators/pooling/unpool.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/f32_unpool.h"
#include "src/kernels/pooling/pool.h"

namespace kernsmith {
namespace {

class MaxUnpool final : public Step {
 public:
  MaxUnpool(Shape shape, size_t window_height, size_t window_width, const F32UnpoolKernel& kernel)
      : shape_(std::move(shape)), height_(window_height), width_(window_width), kernel_(kernel) {}

  Status Run(const StepArgs& args) const override {
    const size_t count = SaturatingProduct(shape_);
    if (count == 0) return {};
    const auto cells = static_cast<float>(height_ * width_);
    const float* places = args.input<float>(1);
    const size_t row_size = shape_[2] * shape_[3];
    const Cost cost = CostOfBytes(2.0 * sizeof(float) * cells * static_cast<double>(count));
    std::atomic<bool> is_refused = false;
    args.scheduler.Run(shape_[0] * shape_[1] * height_, cost, [&](ItemRange rows, std::byte*) {
      int32_t has_stray = 0;
      for (size_t row = rows.begin; row < rows.end; ++row) {
        const size_t source = row / height_ * row_size;
        kernel_.run(shape_[2], shape_[3], width_, static_cast<float>(row % height_ * width_), cells,
                    args.input<float>() + source, places + source,
                    args.output<float>() + row * row_size * width_, &has_stray);
      }
      if (has_stray != 0) is_refused = true;
    });
    if (!is_refused) return {};
    const auto is_inside = [cells](float place) { return place >= 0 && place < cells; };
    return InvalidArgument("index ", *std::find_if_not(places, places + count, is_inside),
                           " is out of range for a window of ", height_ * width_, " cells");
  }

  const KernelInfo* kernel() const override { return &kernel_.info; }

 private:
  Shape shape_;
  size_t height_;
  size_t width_;
  const F32UnpoolKernel& kernel_;
};

}  // namespace

StepResult PlanMaxUnpool(const Shape& shape, size_t window_height, size_t window_width,
                         const KernelChoice& choice) {
  if (SaturatingProduct({window_height, window_width}) > kMaxPlaces) {
    return Unsupported("its window has more than ", kMaxPlaces,
                       " cells, which floats cannot count");
  }
  return MakeStep<MaxUnpool>(shape, window_height, window_width,
                             SelectKernel<F32UnpoolKernel>(choice));
}

}  // namespace kernsmith
