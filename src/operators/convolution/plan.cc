#include "src/operators/convolution/plan.h"

#include <algorithm>
#include <utility>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/kernels/flip/x8_flip.h"
#include "src/operators/convolution/geometry.h"

namespace kernsmith {
namespace {

// A flipped band is read at once, so it should still be in the first cache.
constexpr size_t kFlipBandBytes = size_t{16} << 10;

double PixelsOf(ImageSize size) {
  return static_cast<double>(size.batch * size.height * size.width);
}

// Depthwise kernels use each loaded byte for few products, and every output must be stored.
Cost CostOf(const ConvolutionWeights& weights, ImageSize output) {
  constexpr double kPerOutput = 16, kPerWeightByte = 8, kDepthwiseFactor = 3;
  const auto bytes = static_cast<double>(weights.bytes());
  const double factor = weights.params.kind == ConvolutionKind::kDepthwise ? kDepthwiseFactor : 1;
  const double per_pixel =
      bytes * factor + kPerOutput * static_cast<double>(weights.params.output_channels);
  return CostOfMultiplyAdds(PixelsOf(output) * per_pixel + kPerWeightByte * bytes);
}

class ConvolutionStep final : public BandedStep {
 public:
  ConvolutionStep(const ConvolutionWeights& weights, ImageSize input, const BatchGeometry& geometry,
                  std::unique_ptr<const ConvolutionPlan> plan)
      : weights_(weights), geometry_(geometry), plan_(std::move(plan)), traits_(plan_->traits()) {
    const size_t element = ElementSize(params_.input.type);
    const ConvolutionGeometry& image = geometry.image;
    // Bands keep the caller's images apart, so that they line up with those of their neighbours.
    const bool has_images = params_.kind != ConvolutionKind::kFullyConnected;
    rows_ = {.images = has_images ? input.batch : geometry.images,
             .input = has_images ? input.height : image.input_height,
             .output = has_images ? geometry.output.height : image.output_height,
             .input_bytes = image.input_width * params_.input_channels * element,
             .output_bytes = image.output_width * params_.output_channels * element,
             .step = traits_.row_step,
             .weight_bytes = weights.bytes(),
             .cost = CostOf(weights, geometry.output)};
    scratch_bytes_ = RoundUp(traits_.scratch_bytes, kCacheLineBytes);
    if (weights.flip == nullptr) return;
    // At least a window's height, or most of the flipping would be done again for the next band.
    const size_t input_rows = std::max(kFlipBandBytes / rows_.input_bytes, Extent(params_.height));
    flip_band_rows_ = RoundUp(DivideRoundUp(input_rows, params_.height.stride), traits_.row_step);
    scratch_bytes_ += MostInputRows(flip_band_rows_) * rows_.input_bytes;
  }

  const KernelInfo* kernel() const override { return traits_.kernel; }
  size_t scratch_bytes() const override { return scratch_bytes_; }
  double operations() const override {
    return 2 * PixelsOf(geometry_.output) * static_cast<double>(weights_.count());
  }

  // A hybrid convolution scales by the whole image.
  const BandedStep* AsBanded() const override {
    return weights_.arithmetic == Arithmetic::kHybrid ? nullptr : this;
  }
  Rows rows() const override { return rows_; }

  ItemRange InputRows(ItemRange output) const override {
    const ConvolutionGeometry& image = geometry_.image;
    const auto clip = [&](size_t padded_row) {
      return std::min(std::max(padded_row, image.pad_top) - image.pad_top, image.input_height);
    };
    const size_t stride = params_.height.stride, group = traits_.row_group;
    const size_t first = output.begin / group * group;
    const size_t last = std::min(RoundUp(output.end, group), image.output_height) - 1;
    return {clip(first * stride), clip(last * stride + Extent(params_.height))};
  }

  size_t MostInputRows(size_t output_rows) const override {
    const size_t rows = RoundUp(output_rows - 1, traits_.row_group) + traits_.row_group;
    const size_t advance = SaturatingProduct({rows - 1, params_.height.stride});
    return std::min(SaturatingSum(advance, Extent(params_.height)), geometry_.image.input_height);
  }

  bool SplitsByChannels(size_t workers) const override {
    const size_t step = traits_.channel_step, rows = all_rows();
    if (workers <= 1 || step == 0 || params_.output_channels <= step) return false;
    // With rows every worker reads all of the weights; with channels, all of the input, which other
    // cores may have written.
    if (rows_.weight_bytes > rows * (rows_.input_bytes + rows_.output_bytes)) return true;
    const size_t groups = DivideRoundUp(rows, traits_.row_group);
    const bool rows_are_uneven = DivideRoundUp(groups, workers) * workers * 8 >= groups * 9;
    return rows_are_uneven;
  }

  void RunBand(const void* input, size_t first_input_row, void* output, ItemRange band,
               std::byte* scratch) const override {
    RunTile({input, first_input_row, output, band.begin, band.end, 0, params_.output_channels,
             scratch});
  }

  // The work is a list that has every row of the first strip of channels, then of the next, and so
  // on. A worker gets the end of one strip, some whole strips, and the start of another.
  Status Run(const StepArgs& args) const override {
    const size_t channels = params_.output_channels, rows = all_rows();
    const size_t width =
        SplitsByChannels(args.scheduler.WorkersFor(rows_.cost)) ? traits_.channel_step : channels;
    args.scheduler.Run(rows * channels, rows_.cost, [&](ItemRange outputs, std::byte* scratch) {
      const auto run = [&](ItemRange some_rows, size_t first_channel, size_t end_channel) {
        RunBlock(args, some_rows, {first_channel, std::min(end_channel, channels)}, scratch);
      };
      if (outputs.size() == rows * channels) return run({0, rows}, 0, channels);
      Position first = PositionOf(outputs.begin, width);
      const Position end = PositionOf(outputs.end, width);
      if (first.row > 0 && first.channel < end.channel) {
        run({first.row, rows}, first.channel, first.channel + width);
        first = {first.channel + width, 0};
      }
      if (first.channel < end.channel) run({0, rows}, first.channel, end.channel);
      run({first.row, end.row}, end.channel, end.channel + width);
    });
    return {};
  }

 private:
  struct Position {
    size_t channel;  // The first of a strip.
    size_t row;
  };

  size_t all_rows() const { return geometry_.images * geometry_.image.output_height; }

  // The start of the group of rows nearest to this output of the list.
  Position PositionOf(size_t output, size_t strip_width) const {
    const size_t channels = params_.output_channels;
    if (output == all_rows() * channels) return {channels, 0};
    const size_t channel = output / all_rows() / strip_width * strip_width;
    const size_t width = std::min(strip_width, channels - channel);
    const size_t row = (output - channel * all_rows() + width / 2) / width;
    const size_t height = geometry_.image.output_height, group = traits_.row_group;
    const size_t top = row / height * height;
    return {channel, top + std::min((row - top + group / 2) / group * group, height)};
  }

  // `rows` counts through all the images.
  void RunBlock(const StepArgs& args, ItemRange rows, ItemRange channels,
                std::byte* scratch) const {
    const size_t height = geometry_.image.output_height;
    const size_t image_bytes = geometry_.image.input_height * rows_.input_bytes;
    for (size_t image = geometry_.images == 1 ? 0 : rows.begin / height; rows.begin < rows.end;
         ++image) {
      const size_t top = image * height, end = std::min(rows.end, top + height);
      RunTile({args.input() + image * image_bytes, 0,
               args.output() + rows.begin * rows_.output_bytes, rows.begin - top, end - top,
               channels.begin, channels.end, scratch});
      rows.begin = end;
    }
  }

  void RunTile(const ConvolutionTile& tile) const {
    if (weights_.flip == nullptr) return plan_->Run(tile);
    auto* flipped =
        static_cast<uint8_t*>(tile.scratch) + RoundUp(traits_.scratch_bytes, kCacheLineBytes);
    ConvolutionTile band = tile;
    for (; band.row_begin < tile.row_end; band.row_begin = band.row_end) {
      band.row_end = std::min(band.row_begin + flip_band_rows_, tile.row_end);
      const ItemRange rows = InputRows({band.row_begin, band.row_end});
      if (rows.size() > 0) {
        weights_.flip->run(rows.size() * rows_.input_bytes,
                           static_cast<const uint8_t*>(tile.input) +
                               (rows.begin - tile.first_input_row) * rows_.input_bytes,
                           flipped);
      }
      band.input = flipped;
      band.first_input_row = rows.begin;
      band.output = static_cast<std::byte*>(tile.output) +
                    (band.row_begin - tile.row_begin) * rows_.output_bytes;
      plan_->Run(band);
    }
  }

  const ConvolutionWeights& weights_;
  const ConvolutionParams& params_ = weights_.params;
  BatchGeometry geometry_;
  std::unique_ptr<const ConvolutionPlan> plan_;
  ConvolutionPlan::Traits traits_;
  Rows rows_;
  size_t flip_band_rows_ = 0;
  size_t scratch_bytes_ = 0;
};

}  // namespace

Result<std::unique_ptr<const BandedStep>> PlanBandedConvolution(const ConvolutionWeights& weights,
                                                                ImageSize input) {
  KERNSMITH_ASSIGN_OR_RETURN(
      const BatchGeometry geometry,
      ResolveGeometry(weights.params, input, weights.arithmetic != Arithmetic::kHybrid));
  KERNSMITH_ASSIGN_OR_RETURN(auto plan, weights.packed->Plan(geometry.image));
  return std::unique_ptr<const BandedStep>(
      new ConvolutionStep(weights, input, geometry, std::move(plan)));
}

StepResult PlanConvolution(const ConvolutionWeights& weights, ImageSize input) {
  KERNSMITH_ASSIGN_OR_RETURN(std::unique_ptr<const Step> step,
                             PlanBandedConvolution(weights, input));
  return step;
}

}  // namespace kernsmith
