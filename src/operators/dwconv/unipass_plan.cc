#include "src/operators/dwconv/unipass_plan.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "src/base/buffer.h"
#include "src/base/sizes.h"
#include "src/operators/convolution/copy_runs.h"

namespace kernsmith {
namespace {

// A row is cut into runs of about this many pointers, which stay in L1 however wide the image is.
constexpr size_t kPointersPerRun = 1024;

// Kernels want one input for each output channel, and at least a tile of channels. A layer with a
// depth multiplier, or one narrower than a tile, therefore reads its input from a ring of staged
// rows in scratch. A narrow layer's tile runs on into the next pixel, or into slack after the row,
// so its output is staged too.
class UnipassPlan final : public ConvolutionPlan {
 public:
  UnipassPlan(const PackedUnipass& packed, const ConvolutionGeometry& geometry)
      : packed_(packed),
        layer_(packed.layer()),
        geometry_(geometry),
        element_bytes_(ElementSize(layer_.input_type)),
        pixel_bytes_(layer_.output_channels * element_bytes_),
        multiplier_(layer_.output_channels / layer_.input_channels),
        narrow_(layer_.output_channels < layer_.channel_tile),
        staged_(narrow_ || multiplier_ > 1),
        shares_columns_(layer_.width.dilation == 1 && layer_.width.stride < layer_.width.window &&
                        layer_.taps == layer_.height.window * layer_.width.window),
        input_step_(shares_columns_ ? layer_.width.stride * layer_.height.window : layer_.taps),
        run_pixels_(std::clamp<size_t>(kPointersPerRun / input_step_, 1, geometry.output_width)),
        slack_bytes_(std::max(layer_.channel_tile * element_bytes_, kRepeatOverrun)),
        staged_row_bytes_(
            SaturatingSum(SaturatingProduct({geometry.input_width, pixel_bytes_}), slack_bytes_)),
        ring_rows_(std::min(geometry.input_height, layer_.height.span())),
        output_offset_(RoundUp(PointerCount(run_pixels_) * sizeof(void*), kCacheLineBytes)),
        ring_offset_(output_offset_ + (narrow_ ? run_pixels_ * pixel_bytes_ + slack_bytes_ : 0)) {}

  Traits traits() const override {
    const size_t ring_bytes = staged_ ? SaturatingProduct({ring_rows_, staged_row_bytes_}) : 0;
    // A last tile that moves back would write another thread's channels.
    const bool splits = !staged_ && layer_.output_channels % layer_.channel_tile == 0;
    const size_t step = RoundUp(kCacheLineBytes / element_bytes_, layer_.channel_tile);
    return {.kernel = layer_.kernel,
            .scratch_bytes = SaturatingSum(ring_offset_, ring_bytes),
            .channel_step = splits ? step : 0};
  }

  void Run(const ConvolutionTile& tile) const override {
    auto* const pointers = static_cast<const void**>(tile.scratch);
    std::byte* const staged_output = static_cast<std::byte*>(tile.scratch) + output_offset_;
    UnipassRow row = {
        .pixels = 0,
        .channels = narrow_ ? layer_.channel_tile : tile.channel_end - tile.channel_begin,
        .taps = layer_.taps,
        .input = pointers,
        .input_step = input_step_,
        .weights = layer_.weights.bytes.data() +
                   tile.channel_begin / layer_.channel_tile * layer_.weights.block_bytes,
        .output = nullptr,
        .output_step = layer_.output_channels,
    };
    // Taps beyond the window are never pointed anywhere else.
    if (layer_.taps > layer_.height.window * layer_.width.window) {
      std::fill_n(pointers, PointerCount(run_pixels_), layer_.zero_pixel.data());
    }

    std::byte* output = static_cast<std::byte*>(tile.output) + tile.channel_begin * element_bytes_;
    size_t first_unstaged_row = 0;
    for (size_t y = tile.row_begin; y < tile.row_end; ++y) {
      if (staged_) first_unstaged_row = StageRows(tile, y, first_unstaged_row);
      for (size_t x = 0; x < geometry_.output_width; x += row.pixels) {
        row.pixels = std::min(run_pixels_, geometry_.output_width - x);
        row.output = narrow_ ? staged_output : output;
        PointAtTaps(tile, y, x, row.pixels, pointers);
        packed_.RunKernel(row);
        if (narrow_) std::memcpy(output, staged_output, row.pixels * pixel_bytes_);
        output += row.pixels * pixel_bytes_;
      }
    }
  }

 private:
  size_t PointerCount(size_t pixels) const { return (pixels - 1) * input_step_ + layer_.taps; }

  const std::byte* InputRow(const ConvolutionTile& tile, size_t y) const {
    return static_cast<const std::byte*>(tile.input) + (y - tile.first_input_row) *
                                                           geometry_.input_width *
                                                           layer_.input_channels * element_bytes_;
  }

  std::byte* StagedRow(const ConvolutionTile& tile, size_t y) const {
    return static_cast<std::byte*>(tile.scratch) + ring_offset_ +
           y % ring_rows_ * staged_row_bytes_;
  }

  // Stages what output row `y` adds to the ring, and returns the new first unstaged input row.
  size_t StageRows(const ConvolutionTile& tile, size_t y, size_t first_unstaged_row) const {
    const auto nearest_row = [&](size_t padded_row) {
      return std::min(padded_row - std::min(padded_row, geometry_.pad_top), geometry_.input_height);
    };
    const size_t top = y * layer_.height.stride;
    const size_t end = nearest_row(top + layer_.height.span());
    const size_t count = geometry_.input_width * layer_.input_channels;
    for (size_t row = std::max(nearest_row(top), first_unstaged_row); row < end; ++row) {
      std::byte* const staged = StagedRow(tile, row);
      RepeatElements(count, element_bytes_, multiplier_, InputRow(tile, row), staged);
      std::memset(staged + staged_row_bytes_ - slack_bytes_, 0, slack_bytes_);
    }
    return end;
  }

  // Writes the pointers of `pixels` outputs from (y, x). Taps are numbered down each column of the
  // window, so that overlapping windows can share the pointers of their common columns.
  void PointAtTaps(const ConvolutionTile& tile, size_t y, size_t x, size_t pixels,
                   const void** pointers) const {
    const size_t height = layer_.height.window;
    // Coordinates before the image wrap round, and so compare as being after it.
    const size_t left = x * layer_.width.stride - geometry_.pad_left;
    size_t input_y = y * layer_.height.stride - geometry_.pad_top;
    for (size_t tap_y = 0; tap_y < height; ++tap_y, input_y += layer_.height.dilation) {
      const std::byte* row = nullptr;
      if (input_y < geometry_.input_height) {
        row = (staged_ ? StagedRow(tile, input_y) : InputRow(tile, input_y)) +
              tile.channel_begin * element_bytes_;
      }
      if (shares_columns_) {
        const size_t columns = (pixels - 1) * layer_.width.stride + layer_.width.window;
        PointAlongRow(row, left, 1, columns, pointers + tap_y, height);
        continue;
      }
      for (size_t tap_x = 0; tap_x < layer_.width.window; ++tap_x) {
        PointAlongRow(row, left + tap_x * layer_.width.dilation, layer_.width.stride, pixels,
                      pointers + tap_x * height + tap_y, input_step_);
      }
    }
  }

  // Points at `count` pixels of a row, which is null outside the image.
  void PointAlongRow(const std::byte* row, size_t x, size_t x_step, size_t count,
                     const void** pointers, size_t pointer_step) const {
    const size_t width = row == nullptr ? 0 : geometry_.input_width;
    const size_t pixel_bytes = pixel_bytes_;
    const std::byte* const zero_pixel = layer_.zero_pixel.data();
    for (size_t i = 0; i < count; ++i, x += x_step) {
      pointers[i * pointer_step] = x < width ? row + x * pixel_bytes : zero_pixel;
    }
  }

  const PackedUnipass& packed_;
  const UnipassLayer& layer_;
  ConvolutionGeometry geometry_;
  size_t element_bytes_;
  size_t pixel_bytes_;  // Of the output, and of the input as the kernel reads it.
  size_t multiplier_;
  bool narrow_;
  bool staged_;
  bool shares_columns_;
  size_t input_step_;
  size_t run_pixels_;
  size_t slack_bytes_;
  size_t staged_row_bytes_;
  size_t ring_rows_;
  // Scratch holds the pointers, then a run of staged output, then the ring.
  size_t output_offset_;
  size_t ring_offset_;
};

}  // namespace

Result<std::unique_ptr<ConvolutionPlan>> PackedUnipass::Plan(
    const ConvolutionGeometry& geometry) const {
  return std::unique_ptr<ConvolutionPlan>(std::make_unique<UnipassPlan>(*this, geometry));
}

}  // namespace kernsmith
