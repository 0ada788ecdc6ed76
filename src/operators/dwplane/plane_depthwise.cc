#include "src/operators/dwplane/plane_depthwise.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/select.h"
#include "src/generated/dwplane.h"
#include "src/kernels/requantize/pack.h"
#include "src/operators/convolution/filter.h"

namespace kernsmith {
namespace {

constexpr size_t kLaneBytes = 4;

// The padded pixels under this many outputs.
size_t PlaneHeight(const ConvolutionProblem& problem, size_t rows) {
  return (rows - 1) * problem.stride_height +
         (problem.window_height - 1) * problem.dilation_height + 1;
}
size_t PlaneWidth(const ConvolutionProblem& problem, size_t columns) {
  return (columns - 1) * problem.stride_width +
         (problem.window_width - 1) * problem.dilation_width + 1;
}

struct PlaneLayer {
  ConvolutionProblem problem;  // Without its arrays.
  const DwplaneKernel* kernel;
  size_t cache_bytes;
  size_t channel_bytes;  // Of `packed`.
  Buffer packed;
};

class PlanePlan final : public ConvolutionPlan {
 public:
  PlanePlan(const PlaneLayer& layer, const ConvolutionGeometry& geometry)
      : layer_(layer), geometry_(geometry) {
    // The band's pixels stay in the cache from one vector of channels to the next. Bands copy the
    // rows that they share twice, so a band is not much shorter than a window.
    const size_t row_bytes = SaturatingProduct(
        {width_, problem_.stride_height, problem_.output_channels + lanes_, element_bytes_});
    band_rows_ = std::max(layer.cache_bytes / row_bytes,
                          DivideRoundUp(PlaneHeight(problem_, 1), problem_.stride_height));
    band_rows_ =
        DivideRoundUp(geometry.output_height, DivideRoundUp(geometry.output_height, band_rows_));
  }

  Status MakeTables() {
    if (plane_lanes() > UINT32_MAX / kLaneBytes) {
      return Unsupported("the input rows under one window hold 2^30 elements or more");
    }
    const auto add_grid = [&](size_t rows, size_t row_step, size_t columns, size_t column_step,
                              auto& table) {
      for (size_t y = 0; y < rows; ++y) {
        for (size_t x = 0; x < columns; ++x) {
          table.push_back(
              static_cast<uint32_t>((y * row_step * width_ + x * column_step) * lanes_));
        }
      }
    };
    add_grid(problem_.window_height, problem_.dilation_height, problem_.window_width,
             problem_.dilation_width, tap_offsets_);
    add_grid(band_rows_, problem_.stride_height, geometry_.output_width, problem_.stride_width,
             pixel_offsets_);
    pixel_offsets_.resize(RoundUp(pixel_offsets_.size(), layer_.kernel->pixels));
    return {};
  }

  Traits traits() const override {
    return {.kernel = &layer_.kernel->info,
            .scratch_bytes = plane_lanes() * kLaneBytes,
            .channel_step = kCacheLineBytes / element_bytes_};
  }

  void Run(const ConvolutionTile& tile) const override {
    const bool is_float = problem_.arithmetic == Arithmetic::kFloat;
    DwplaneArgs args = {
        .plane = tile.scratch,
        .input_row_stride = geometry_.input_width * problem_.input_channels,
        .input_pixel_stride = problem_.input_channels,
        .pixel_offsets = pixel_offsets_.data(),
        .taps = tap_offsets_.size(),
        .tap_offsets = tap_offsets_.data(),
        .output_stride = problem_.output_channels,
        .input_zero_point = problem_.input.zero_point,
        .output_zero_point = problem_.output.zero_point,
        .min = is_float ? problem_.output_range.min : static_cast<float>(problem_.output_codes.min),
        .max = is_float ? problem_.output_range.max : static_cast<float>(problem_.output_codes.max),
    };
    for (size_t y = tile.row_begin; y < tile.row_end; y += band_rows_) RunBand(tile, y, args);
  }

 private:
  size_t plane_lanes() const {
    return SaturatingProduct({PlaneHeight(problem_, band_rows_), width_, lanes_});
  }

  void RunBand(const ConvolutionTile& tile, size_t y, DwplaneArgs& args) const {
    const size_t rows = std::min(band_rows_, tile.row_end - y);
    args.pixels = rows * geometry_.output_width;
    // The last tile of a short band computes some pixels of the next rows, and drops them.
    const size_t computed_rows =
        std::min(DivideRoundUp(RoundUp(args.pixels, layer_.kernel->pixels), geometry_.output_width),
                 band_rows_);
    const size_t first = y * problem_.stride_height;  // These count from the top of the padding.
    const size_t begin = std::max(first, geometry_.pad_top);
    const size_t end =
        std::min(first + PlaneHeight(problem_, rows), geometry_.pad_top + geometry_.input_height);
    const size_t left = std::min(geometry_.pad_left, width_);
    args.layout = {.height = PlaneHeight(problem_, computed_rows),
                   .width = width_,
                   .top = begin - first,
                   .left = left,
                   .input_height = end > begin ? end - begin : 0,
                   .input_width = std::min(geometry_.input_width, width_ - left)};
    const size_t skipped = end > begin ? begin - geometry_.pad_top - tile.first_input_row : 0;
    const size_t multiplier = problem_.output_channels / problem_.input_channels;
    for (size_t channel = tile.channel_begin; channel < tile.channel_end; channel += lanes_) {
      args.channels = std::min(lanes_, tile.channel_end - channel);
      for (size_t lane = 0, source = 0, copy = channel % multiplier; lane < lanes_; ++lane) {
        args.lane_sources[lane] = static_cast<uint8_t>(source);
        if (lane + 1 < args.channels && ++copy == multiplier) {
          copy = 0;
          ++source;
        }
      }
      const size_t source =
          end > begin ? skipped * args.input_row_stride + channel / multiplier : 0;
      const size_t target =
          (y - tile.row_begin) * geometry_.output_width * args.output_stride + channel;
      args.input = static_cast<const std::byte*>(tile.input) + source * element_bytes_;
      args.output = static_cast<std::byte*>(tile.output) + target * element_bytes_;
      args.packed = layer_.packed.data() + channel * layer_.channel_bytes;
      layer_.kernel->run(args);
    }
  }

  const PlaneLayer& layer_;
  const ConvolutionProblem& problem_ = layer_.problem;
  ConvolutionGeometry geometry_;
  size_t lanes_ = layer_.kernel->lanes;
  size_t element_bytes_ = ElementSize(problem_.input.type);
  size_t width_ = PlaneWidth(problem_, geometry_.output_width);
  size_t band_rows_ = 0;
  std::vector<uint32_t> pixel_offsets_;
  std::vector<uint32_t> tap_offsets_;
};

class PackedPlanes final : public PackedConvolution {
 public:
  explicit PackedPlanes(PlaneLayer layer) : layer_(std::move(layer)) {}

  DataType input_type() const override { return layer_.kernel->type; }
  Result<std::unique_ptr<ConvolutionPlan>> Plan(
      const ConvolutionGeometry& geometry) const override {
    auto plan = std::make_unique<PlanePlan>(layer_, geometry);
    KERNSMITH_RETURN_IF_ERROR(plan->MakeTables());
    return std::unique_ptr<ConvolutionPlan>(std::move(plan));
  }

 private:
  PlaneLayer layer_;
};

const DwplaneKernel* Select(const ConvolutionProblem& problem, const KernelChoice& choice) {
  // A plane holds the pixels between the taps too.
  constexpr size_t kLargestStride = 16, kMostPixelsUnderWindow = size_t{1} << 16;
  if (!problem.depthwise ||
      std::max(problem.stride_height, problem.stride_width) > kLargestStride ||
      SaturatingProduct({PlaneHeight(problem, 1), PlaneWidth(problem, 1)}) >
          kMostPixelsUnderWindow) {
    return nullptr;
  }
  return SelectKernel<DwplaneKernel>(
      choice, [&](const DwplaneKernel& k) { return k.type == problem.input.type; });
}

// Whole doubles, so that those of every block are aligned.
size_t ChannelBytes(const ConvolutionProblem& problem) {
  if (problem.arithmetic == Arithmetic::kFloat) return (1 + problem.depth()) * sizeof(float);
  return (2 + DivideRoundUp(problem.depth(), 2)) * sizeof(double);
}

bool SumsFitInt32(const ConvolutionProblem& problem) {
  for (size_t channel = 0; channel < problem.output_channels; ++channel) {
    const SumRange sums = RangeOfProducts(problem, channel);
    if (sums.min < INT32_MIN || sums.max > INT32_MAX) return false;
  }
  return true;
}

template <class Lane, class Weight>
void PackTaps(const ConvolutionProblem& problem, size_t channel, size_t lanes, Lane* target) {
  const Weight* weights = static_cast<const Weight*>(problem.weights) + channel;
  for (size_t tap = 0; tap < problem.depth(); ++tap) {
    target[tap * lanes] = weights[tap * problem.output_channels];
  }
}

}  // namespace

std::optional<ConvolutionEstimate> EstimatePlaneDepthwise(const ConvolutionProblem& problem,
                                                          const ConvolutionGeometry& expected,
                                                          const KernelChoice& choice) {
  const DwplaneKernel* kernel = Select(problem, choice);
  if (kernel == nullptr) return std::nullopt;
  // For one vector.
  constexpr Cost kTapCost = 0.22, kOutputCost = 1.5, kCopyCost = 0.8, kCallCost = 20;
  const auto real = [](size_t count) { return static_cast<double>(count); };
  const size_t blocks = DivideRoundUp(problem.output_channels, kernel->lanes);
  const double pixels =
      real(RoundUp(expected.output_height * expected.output_width, kernel->pixels));
  const double copied = real(PlaneHeight(problem, expected.output_height)) *
                        real(PlaneWidth(problem, expected.output_width));
  return ConvolutionEstimate{
      .cost = real(blocks) * (pixels * (real(problem.depth()) * kTapCost + kOutputCost) +
                              copied * kCopyCost + kCallCost),
      .packed_bytes = SaturatingProduct({blocks, kernel->lanes, ChannelBytes(problem)}),
      .is_forced = &kernel->info == choice.forced};
}

PackedResult PackPlaneDepthwise(const ConvolutionProblem& problem,
                                const ConvolutionGeometry& /*expected*/,
                                const KernelChoice& choice) {
  const bool is_float = problem.arithmetic == Arithmetic::kFloat;
  if (!is_float && !SumsFitInt32(problem)) return std::unique_ptr<PackedConvolution>();
  PlaneLayer layer = {problem.WithoutArrays(), Select(problem, choice), choice.cpu.l2_bytes / 4,
                      ChannelBytes(problem)};
  const size_t lanes = layer.kernel->lanes;
  KERNSMITH_ASSIGN_OR_RETURN(
      layer.packed,
      Buffer::AllocateZeroed(RoundUp(problem.output_channels, lanes) * layer.channel_bytes));
  for (size_t channel = 0; channel < problem.output_channels; ++channel) {
    const size_t lane = channel % lanes;
    void* block = layer.packed.data() + (channel - lane) * layer.channel_bytes;
    if (is_float) {
      static_cast<float*>(block)[lane] = static_cast<const float*>(problem.bias)[channel];
      PackTaps<float, float>(problem, channel, lanes, static_cast<float*>(block) + lanes + lane);
      continue;
    }
    auto* const doubles = static_cast<double*>(block);
    doubles[lane] = static_cast<double>(static_cast<const int64_t*>(problem.bias)[channel]);
    doubles[lanes + lane] = Int16Multiplier(choice.requantization, problem.scales[channel].precise);
    PackTaps<int32_t, int8_t>(problem, channel, lanes,
                              static_cast<int32_t*>(block) + 4 * lanes + lane);
  }
  return MakePacked<PackedPlanes>(std::move(layer));
}

}  // namespace kernsmith
