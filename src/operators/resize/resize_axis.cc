#include "src/operators/resize/resize_axis.h"

#include <algorithm>
#include <cstdint>

#include "src/base/errors.h"

namespace kernsmith {

Result<Shape> ResizedShape(const Shape& shape, const ResizeParams& params) {
  if (shape.size() != 4 || shape[1] == 0 || shape[2] == 0) {
    return InvalidArgument("input shape ", shape, " is not NHWC with at least one pixel");
  }
  if (params.height == 0 || params.width == 0) return InvalidArgument("it cannot make a side of 0");
  return Shape{shape[0], params.height, params.width, shape[3]};
}

ResizeAxis::ResizeAxis(size_t input, size_t output, size_t stride, const ResizeParams& params,
                       Positions positions)
    : last_(static_cast<double>(input - 1)),
      stride_(stride),
      positions_(positions),
      align_corners_(params.align_corners),
      half_(params.half_pixel_centers ? 0.5 : 0) {
  const size_t ends = params.align_corners && output > 1 ? 1 : 0;
  const uint64_t from = input - ends, to = output - ends;
  if (positions == Positions::kDouble) {
    step_ = static_cast<double>(from) / static_cast<double>(to);
  } else if (positions == Positions::kTfliteFixed) {
    const uint64_t units = (1024 * from + to / 2) / to;
    step_ = static_cast<double>(units);
  } else {
    step_ = static_cast<float>(from) / static_cast<float>(to);
  }
}

double ResizeAxis::Position(size_t index) const {
  if (positions_ == Positions::kDouble) return (static_cast<double>(index) + half_) * step_ - half_;
  if (positions_ == Positions::kTfliteFixed) {
    const auto first = static_cast<double>(static_cast<int64_t>(step_ * half_));
    return (static_cast<double>(index) * step_ + first) / 1024 - half_;
  }
  const auto half = static_cast<float>(half_);
  return (static_cast<float>(index) + half) * static_cast<float>(step_) - half;
}

ResizeTap ResizeAxis::Tap(size_t index) const {
  const double position = Position(index), inside = std::clamp(position, 0.0, last_);
  const auto low = static_cast<size_t>(inside);
  const auto whole = static_cast<double>(low);
  return {low * stride_, (inside > whole ? low + 1 : low) * stride_,
          static_cast<float>((positions_ == Positions::kTfliteFloat ? position : inside) - whole)};
}

size_t ResizeAxis::Nearest(size_t index) const {
  const float position =
      (static_cast<float>(index) + static_cast<float>(half_)) * static_cast<float>(step_);
  return static_cast<size_t>(std::min(position + (align_corners_ ? 0.5 : 0.0), last_)) * stride_;
}

}  // namespace kernsmith
