// Where a pool's windows lie along one axis of the image.
#pragma once

#include <algorithm>
#include <cstddef>

#include "kernsmith/types.h"
#include "src/base/sizes.h"

namespace kernsmith {

class PoolAxis {
 public:
  // The cells of one window that lie inside the image.
  struct Extent {
    size_t first;
    size_t count;
    size_t clipped;  // How many more come before the image.
  };

  PoolAxis(size_t input, size_t window, size_t stride, Padding padding)
      : input_(input), window_(window), stride_(stride) {
    if (padding == Padding::kValid) {
      output_ = (input - window) / stride + 1;
    } else if (input > 0) {
      output_ = DivideRoundUp(input, stride);
      pad_before_ = (std::max((output_ - 1) * stride + window, input) - input) / 2;
    }
  }

  size_t input() const { return input_; }
  size_t output() const { return output_; }
  size_t window() const { return window_; }
  size_t stride() const { return stride_; }
  size_t longest_extent() const { return std::min(window_, input_); }

  Extent At(size_t index) const {
    const size_t start = index * stride_;
    const size_t first = std::max(start, pad_before_) - pad_before_;
    return {first, std::min(start + window_ - pad_before_, input_) - first,
            first + pad_before_ - start};
  }

  // How many windows from this one on are whole; or 1 if it is clipped.
  size_t RunFrom(const Extent& extent) const {
    return extent.count < window_ ? 1 : (input_ - window_ - extent.first) / stride_ + 1;
  }

 private:
  size_t input_;
  size_t window_;
  size_t stride_;
  size_t output_ = 0;
  size_t pad_before_ = 0;
};

}  // namespace kernsmith
