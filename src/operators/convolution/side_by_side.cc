#include "src/operators/convolution/side_by_side.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/operators/convolution/copy_runs.h"
#include "src/operators/convolution/dense.h"
#include "src/operators/gemm/gemm_convolution.h"

namespace kernsmith {
namespace {

// The sizes of the layer that computes `pixels` at once.
ConvolutionProblem Joined(const ConvolutionProblem& problem, size_t pixels) {
  ConvolutionProblem joined = problem.WithoutArrays();
  joined.output_channels *= pixels;
  joined.window_width += (pixels - 1) * problem.stride_width;
  joined.stride_width *= pixels;
  return joined;
}

ConvolutionGeometry Joined(ConvolutionGeometry geometry, size_t pixels) {
  geometry.output_width = DivideRoundUp(geometry.output_width, pixels);
  return geometry;
}

struct Choice {
  size_t pixels;
  ConvolutionEstimate estimate;
};

std::optional<Choice> Cheapest(const ConvolutionProblem& problem,
                               const ConvolutionGeometry& expected, const KernelChoice& choice) {
  constexpr size_t kFewChannels = 12, kMostChannels = 32, kMostWeights = size_t{1} << 20;
  // Below this gain, the estimates cannot be trusted to tell the two apart.
  constexpr double kMargin = 1.15;
  if (problem.depthwise || problem.groups != 1 || problem.dilation_width != 1 ||
      problem.window_width <= problem.stride_width || problem.output_channels > kFewChannels ||
      problem.weight_count() > kMostWeights || problem.arithmetic == Arithmetic::kHybrid) {
    return std::nullopt;
  }
  std::optional<Choice> best;
  for (const size_t pixels : {2, 3, 4, 5, 8, 16}) {
    if (pixels * problem.output_channels > kMostChannels || pixels > expected.output_width) break;
    ConvolutionEstimate estimate =
        *EstimateGemmConvolution(Joined(problem, pixels), Joined(expected, pixels), choice);
    estimate.cost *= kMargin;
    if (!best || estimate.cost < best->estimate.cost) best = {pixels, estimate};
  }
  return best;
}

// Where the width is no multiple of the pixels, rows are computed in scratch and then cut.
class CuttingPlan final : public ConvolutionPlan {
 public:
  CuttingPlan(std::unique_ptr<ConvolutionPlan> joined, size_t channels, size_t joined_row_bytes,
              size_t row_bytes)
      : joined_(std::move(joined)),
        channels_(channels),
        joined_row_bytes_(joined_row_bytes),
        row_bytes_(row_bytes) {}

  Traits traits() const override {
    const size_t cut_bytes = cuts() ? band_rows_ * joined_row_bytes_ : 0;
    return {
        .kernel = joined_traits_.kernel,
        .scratch_bytes = SaturatingSum(joined_traits_.scratch_bytes, cut_bytes + kCacheLineBytes),
        .row_step = joined_traits_.row_step};
  }

  void Run(const ConvolutionTile& tile) const override {
    ConvolutionTile band = tile;
    band.channel_end = channels_;
    if (!cuts()) return joined_->Run(band);
    auto* rows = static_cast<std::byte*>(tile.scratch) +
                 RoundUp(joined_traits_.scratch_bytes, kCacheLineBytes);
    band.output = rows;
    for (; band.row_begin < tile.row_end; band.row_begin = band.row_end) {
      band.row_end = std::min(band.row_begin + band_rows_, tile.row_end);
      joined_->Run(band);
      CopyRuns(
          band.row_end - band.row_begin, row_bytes_, rows, joined_row_bytes_,
          static_cast<std::byte*>(tile.output) + (band.row_begin - tile.row_begin) * row_bytes_,
          row_bytes_);
    }
  }

 private:
  static constexpr size_t kBandBytes = size_t{32} << 10;

  bool cuts() const { return joined_row_bytes_ != row_bytes_; }

  std::unique_ptr<ConvolutionPlan> joined_;
  Traits joined_traits_ = joined_->traits();
  size_t channels_;  // Of a joined pixel.
  size_t joined_row_bytes_;
  size_t row_bytes_;
  size_t band_rows_ = DivideRoundUp(kBandBytes, joined_row_bytes_);
};

class PackedSideBySide final : public PackedConvolution {
 public:
  PackedSideBySide(std::unique_ptr<PackedConvolution> joined, size_t pixels,
                   const ConvolutionProblem& problem)
      : joined_(std::move(joined)),
        pixels_(pixels),
        channels_(problem.output_channels),
        pixel_bytes_(channels_ * ElementSize(problem.output.type)) {}

  DataType input_type() const override { return joined_->input_type(); }

  Result<std::unique_ptr<ConvolutionPlan>> Plan(
      const ConvolutionGeometry& geometry) const override {
    KERNSMITH_ASSIGN_OR_RETURN(auto joined, joined_->Plan(Joined(geometry, pixels_)));
    return std::unique_ptr<ConvolutionPlan>(
        std::make_unique<CuttingPlan>(std::move(joined), pixels_ * channels_,
                                      RoundUp(geometry.output_width, pixels_) * pixel_bytes_,
                                      geometry.output_width * pixel_bytes_));
  }

 private:
  std::unique_ptr<PackedConvolution> joined_;
  size_t pixels_;
  size_t channels_;
  size_t pixel_bytes_;
};

}  // namespace

std::optional<ConvolutionEstimate> EstimateSideBySide(const ConvolutionProblem& problem,
                                                      const ConvolutionGeometry& expected,
                                                      const KernelChoice& choice) {
  const std::optional<Choice> best = Cheapest(problem, expected, choice);
  return best ? std::optional(best->estimate) : std::nullopt;
}

PackedResult PackSideBySide(const ConvolutionProblem& problem, const ConvolutionGeometry& expected,
                            const KernelChoice& choice) {
  const size_t pixels = Cheapest(problem, expected, choice)->pixels;
  ConvolutionProblem joined = Joined(problem, pixels);
  const size_t rows = problem.output_channels * problem.window_height;
  const size_t row_bytes = problem.weight_bytes() / rows;
  const size_t tap_bytes = row_bytes / problem.window_width;
  const size_t joined_row_bytes = joined.window_width * tap_bytes;
  const size_t bias_bytes =
      problem.output_channels *
      (problem.arithmetic == Arithmetic::kInt16 ? sizeof(int64_t) : sizeof(int32_t));
  std::vector<std::byte> weights(joined.weight_bytes(),
                                 static_cast<std::byte>(problem.weight_zero_point));
  std::vector<std::byte> bias(pixels * bias_bytes);
  std::vector<ChannelScale> scales;
  for (size_t pixel = 0; pixel < pixels; ++pixel) {
    CopyRuns(rows, row_bytes, static_cast<const std::byte*>(problem.weights), row_bytes,
             &weights[pixel * (rows * joined_row_bytes + problem.stride_width * tap_bytes)],
             joined_row_bytes);
    std::memcpy(&bias[pixel * bias_bytes], problem.bias, bias_bytes);
    scales.insert(scales.end(), problem.scales.begin(), problem.scales.end());
  }
  joined.weights = weights.data();
  joined.bias = bias.data();
  joined.scales = scales;
  KERNSMITH_ASSIGN_OR_RETURN(auto packed,
                             PackGemmConvolution(joined, Joined(expected, pixels), choice));
  return MakePacked<PackedSideBySide>(std::move(packed), pixels, problem);
}

}  // namespace kernsmith
