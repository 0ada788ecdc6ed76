#include "src/operators/dwrows/row_plan.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/convolution/copy_runs.h"

namespace kernsmith {
namespace {

class RowPlan final : public ConvolutionPlan {
 public:
  RowPlan(const PackedRows& packed, const ConvolutionGeometry& geometry)
      : packed_(packed),
        layer_(packed.layer()),
        geometry_(geometry),
        element_bytes_(ElementSize(layer_.input_type)),
        pixel_bytes_(layer_.channels * element_bytes_),
        kernel_pixel_bytes_(std::max(layer_.channels, body().tile_channels) * element_bytes_),
        kernel_row_bytes_(SaturatingProduct({geometry.input_width, kernel_pixel_bytes_})),
        row_step_(std::max(body().tile_rows, layer_.segments.back().tile_rows)) {
    const size_t rows = layer_.cache_bytes / layer_.stride / kernel_row_bytes_;
    const bool one_pass = !stages() && layer_.segments.size() == 1 && body().blocks == 1;
    band_rows_ = one_pass ? geometry.output_height : std::min(rows, geometry.output_height);
    band_rows_ = RoundUp(std::max<size_t>(band_rows_, 1), row_step_);
  }

  Status AllocatePadding() {
    KERNSMITH_ASSIGN_OR_RETURN(padding_row_, Buffer::Allocate(kernel_row_bytes_));
    std::memset(padding_row_.data(), layer_.padding_byte, kernel_row_bytes_);
    return {};
  }

  Traits traits() const override {
    // Threads must not share out channels that two blocks both write.
    const bool overlaps = layer_.channels % layer_.segments.back().tile_channels != 0 ||
                          layer_.segments.back().first_channel % body().tile_channels != 0;
    const size_t output_bytes =
        SaturatingProduct({band_rows_, geometry_.output_width, kernel_pixel_bytes_});
    return {.kernel = body().kernel,
            .scratch_bytes =
                stages() ? SaturatingSum(StagedInputBytes(), widens() ? output_bytes : 0) : 0,
            .channel_step = overlaps || stages() ? 0 : body().tile_channels,
            .row_step = row_step_};
  }

  void Run(const ConvolutionTile& tile) const override {
    for (size_t y = tile.row_begin; y < tile.row_end; y += band_rows_) {
      RowWalk band = Band(tile, y, std::min(band_rows_, tile.row_end - y));
      if (stages()) band.input = Stage(band, static_cast<std::byte*>(tile.scratch));
      if (widens()) {
        RunWidened(band, static_cast<std::byte*>(tile.scratch));
        continue;
      }
      for (const RowSegment& segment : layer_.segments) {
        RunSegment(segment, band, tile.channel_begin, tile.channel_end);
      }
    }
  }

 private:
  const RowSegment& body() const { return layer_.segments.front(); }
  bool widens() const { return kernel_pixel_bytes_ != pixel_bytes_; }

  bool stages() const { return widens() || layer_.multiplier > 1; }

  size_t StagedInputBytes() const {
    const size_t rows = (band_rows_ - 1) * layer_.stride + layer_.window;
    return SaturatingSum(SaturatingProduct({rows, kernel_row_bytes_}), kCacheLineBytes);
  }

  // Output rows from `y`, with just the input rows that they read: a sweep that overhangs the band
  // then finds padding, not rows that the tile may lack.
  RowWalk Band(const ConvolutionTile& tile, size_t y, size_t rows) const {
    const size_t top = geometry_.pad_top;
    const size_t first_tap = y * layer_.stride;  // These count from the top of the padding.
    const size_t begin = std::max(first_tap, top);
    const size_t end = std::min(first_tap + (rows - 1) * layer_.stride + layer_.window,
                                top + geometry_.input_height);
    const size_t height = end > begin ? end - begin : 0;
    const size_t skipped = height == 0 ? 0 : begin - top - tile.first_input_row;
    return {.input = height == 0 ? padding_row_.data()
                                 : static_cast<const std::byte*>(tile.input) +
                                       skipped * geometry_.input_width * input_pixel_bytes_,
            .output = static_cast<std::byte*>(tile.output) +
                      (y - tile.row_begin) * geometry_.output_width * pixel_bytes_,
            .padding_row = padding_row_.data(),
            .pixel_bytes = pixel_bytes_,
            .input_height = height,
            .input_width = geometry_.input_width,
            .output_height = rows,
            .output_width = geometry_.output_width,
            .pad_top = begin - first_tap,
            .pad_left = geometry_.pad_left};
  }

  // Runs the segment's blocks that lie in a range of channels.
  void RunSegment(const RowSegment& segment, RowWalk walk, size_t begin, size_t end) const {
    begin = std::max(begin, segment.first_channel);
    end = std::min(end, segment.first_channel + segment.blocks * segment.tile_channels);
    if (begin >= end) return;
    walk.input += begin * element_bytes_;
    walk.output += begin * element_bytes_;
    walk.blocks = (end - begin) / segment.tile_channels;
    walk.block_bytes = segment.block_bytes;
    walk.packed = segment.packed.data() +
                  (begin - segment.first_channel) / segment.tile_channels * segment.block_bytes;
    packed_.RunKernel(*segment.kernel, walk);
  }

  // Copies the band's input with one element for each of the kernel's channels.
  const std::byte* Stage(const RowWalk& band, std::byte* staged) const {
    const size_t pixels = band.input_height * band.input_width, times = layer_.multiplier;
    if (!widens()) {
      RepeatElements(pixels * input_pixel_bytes_ / element_bytes_, element_bytes_, times,
                     band.input, staged);
      return staged;
    }
    // Stale bytes could be subnormal floats, which are slow.
    std::memset(staged, 0, pixels * kernel_pixel_bytes_);
    if (times == 1) {
      CopyRuns(pixels, pixel_bytes_, band.input, pixel_bytes_, staged, kernel_pixel_bytes_);
      return staged;
    }
    for (size_t i = 0; i < pixels; ++i) {
      RepeatElements(layer_.channels / times, element_bytes_, times,
                     band.input + i * input_pixel_bytes_, staged + i * kernel_pixel_bytes_);
    }
    return staged;
  }

  void RunWidened(const RowWalk& band, std::byte* scratch) const {
    RowWalk widened = band;
    widened.output = scratch + StagedInputBytes();
    widened.pixel_bytes = kernel_pixel_bytes_;
    RunSegment(body(), widened, 0, body().tile_channels);
    CopyRuns(band.output_height * band.output_width, pixel_bytes_, widened.output,
             kernel_pixel_bytes_, band.output, pixel_bytes_);
  }

  const PackedRows& packed_;
  const RowLayer& layer_;
  ConvolutionGeometry geometry_;
  size_t element_bytes_;
  size_t pixel_bytes_;  // Of the output.
  size_t input_pixel_bytes_ = pixel_bytes_ / layer_.multiplier;
  size_t kernel_pixel_bytes_;
  size_t kernel_row_bytes_;  // Of the input.
  size_t row_step_;
  size_t band_rows_ = 0;
  Buffer padding_row_;
};

}  // namespace

Result<std::unique_ptr<ConvolutionPlan>> PackedRows::Plan(
    const ConvolutionGeometry& geometry) const {
  auto plan = std::make_unique<RowPlan>(*this, geometry);
  KERNSMITH_RETURN_IF_ERROR(plan->AllocatePadding());
  return std::unique_ptr<ConvolutionPlan>(std::move(plan));
}

}  // namespace kernsmith
