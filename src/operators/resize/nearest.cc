// Nearest-neighbour resizing: a gather along each row, or a copy of the row above.

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/gather.h"
#include "src/operators/resize/resize.h"
#include "src/operators/resize/resize_axis.h"

namespace kernsmith {
namespace {

// The image is made in strips of this many columns, whose offsets fit on the stack.
constexpr size_t kStripColumns = 512;

class ResizeNearest final : public Step {
 public:
  ResizeNearest(const Shape& shape, const ResizeParams& params, size_t element_bytes,
                const GatherKernel& kernel)
      : images_(shape[0]),
        height_(params.height),
        width_(params.width),
        pixel_bytes_(shape[3] * element_bytes),
        image_bytes_(shape[1] * shape[2] * pixel_bytes_),
        rows_(shape[1], height_, shape[2] * pixel_bytes_, params, Positions::kFloat),
        columns_(shape[2], width_, pixel_bytes_, params, Positions::kFloat),
        kernel_(kernel) {}

  const KernelInfo* kernel() const override { return &kernel_.info; }

  Status Run(const StepArgs& args) const override {
    if (pixel_bytes_ == 0) return {};
    const size_t rows = images_ * height_;
    const Cost cost = CostOfBytes(static_cast<double>(rows * width_) *
                                  static_cast<double>(std::max<size_t>(pixel_bytes_, 8)));
    args.scheduler.Run(rows, cost, [&](ItemRange own, std::byte*) {
      for (size_t x = 0; x < width_; x += kStripColumns) {
        RunStrip(args, own, {x, std::min(x + kStripColumns, width_)});
      }
    });
    return {};
  }

 private:
  void RunStrip(const StepArgs& args, ItemRange rows, ItemRange columns) const {
    size_t offsets[kStripColumns];
    for (size_t i = 0; i < columns.size(); ++i) offsets[i] = columns_.Nearest(columns.begin + i);
    const std::byte* above = nullptr;
    for (size_t y = rows.begin; y < rows.end; ++y) {
      const std::byte* input =
          args.input() + y / height_ * image_bytes_ + rows_.Nearest(y % height_);
      std::byte* output = args.output() + (y * width_ + columns.begin) * pixel_bytes_;
      if (input == above) {
        std::memcpy(output, output - width_ * pixel_bytes_, columns.size() * pixel_bytes_);
      } else {
        kernel_.run({input, output, offsets, columns.size(), pixel_bytes_, /*rows=*/1});
      }
      above = input;
    }
  }

  size_t images_;
  size_t height_;
  size_t width_;
  size_t pixel_bytes_;
  size_t image_bytes_;
  ResizeAxis rows_;
  ResizeAxis columns_;
  const GatherKernel& kernel_;
};

}  // namespace

StepResult PlanResizeNearest(const Shape& shape, const ResizeParams& params, DataType type,
                             const KernelChoice& choice) {
  KERNSMITH_ASSIGN_OR_RETURN(const Shape resized, ResizedShape(shape, params));
  // With both flags, TensorFlow shifts even an image that keeps its size.
  if (resized == shape && !(params.align_corners && params.half_pixel_centers)) {
    return PlanCopy(ByteSize(type, SaturatingProduct(shape)));
  }
  return MakeStep<ResizeNearest>(shape, params, ElementSize(type),
                                 SelectKernel<GatherKernel>(choice));
}

}  // namespace kernsmith
