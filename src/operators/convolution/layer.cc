#include "src/operators/convolution/layer.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "src/base/buffer.h"
#include "src/base/errors.h"
#include "src/base/load_balancer.h"
#include "src/base/sizes.h"
#include "src/configs/x8_flip_config.h"
#include "src/operators/convolution/problem.h"
#include "src/operators/dwconv/unipass_depthwise.h"
#include "src/operators/dwrows/row_depthwise.h"
#include "src/operators/gemm/gemm_convolution.h"

namespace kernsmith {
namespace {

// A flipped band is read at once, so it should still be in the first cache.
constexpr size_t kFlipBandBytes = size_t{16} << 10;

// About two microseconds: less is not worth the cache misses of handing it to another core.
constexpr double kMinCostPerWorker = 1e6;

struct AxisGeometry {
  size_t output;
  size_t pad_before;
};

size_t Extent(const WindowAxis& axis) {
  return SaturatingSum(SaturatingProduct({axis.size - 1, axis.dilation}), 1);
}

Result<AxisGeometry> ResolveWindow(size_t input, const WindowAxis& axis, Padding padding) {
  if (input == 0) return InvalidArgument("an image cannot have a height or width of 0");
  const size_t extent = Extent(axis);
  const size_t padded = SaturatingSum(input, SaturatingSum(axis.pad_before, axis.pad_after));
  if (SaturatingSum(padded, extent) > INT32_MAX) {
    return Unsupported("the padded image and the window span 2^31 pixels or more");
  }
  if (padding == Padding::kValid) {
    if (extent > padded) {
      return InvalidArgument("a window of ", extent, " does not fit an image of ", padded);
    }
    return AxisGeometry{(padded - extent) / axis.stride + 1, axis.pad_before};
  }
  const size_t output = DivideRoundUp(padded, axis.stride);
  const size_t reach = (output - 1) * axis.stride + extent;
  return AxisGeometry{output, axis.pad_before + (std::max(reach, padded) - padded) / 2};
}

bool IsPointwise(const WindowAxis& axis) {
  return axis.size == 1 && axis.stride == 1 && axis.pad_before == 0 && axis.pad_after == 0;
}

Result<std::unique_ptr<PackedConvolution>> Pack(OwnedProblem& owned,
                                                const ConvolutionGeometry& geometry,
                                                const KernelChoice& choice) {
  const bool unipass_forced =
      choice.forced != nullptr && std::string_view(choice.forced->family).ends_with("_dwconv");
  const ConvolutionProblem& problem = owned.problem;
  if (problem.depthwise && problem.input_channels == 1 && problem.output_channels > 1 &&
      !unipass_forced) {
    MakeDense(owned);
  }
  if (!problem.depthwise) return PackGemmConvolution(problem, geometry, choice);
  if (!unipass_forced) {
    KERNSMITH_ASSIGN_OR_RETURN(auto packed, PackRowDepthwise(problem, geometry, choice));
    if (packed != nullptr) return packed;
  }
  return PackUnipassDepthwise(problem, geometry, choice);
}

}  // namespace

size_t UsefulWorkers(double cost, size_t available) {
  return static_cast<size_t>(
      std::clamp(cost / kMinCostPerWorker, 1.0, static_cast<double>(available)));
}

Result<ImageSize> ConvolutionOutputSize(const ConvolutionParams& params, ImageSize input) {
  KERNSMITH_ASSIGN_OR_RETURN(const AxisGeometry y,
                             ResolveWindow(input.height, params.height, params.padding));
  KERNSMITH_ASSIGN_OR_RETURN(const AxisGeometry x,
                             ResolveWindow(input.width, params.width, params.padding));
  return ImageSize{input.batch, y.output, x.output};
}

Result<ConvolutionLayer> ConvolutionLayer::Create(const ConvolutionParams& params, ImageSize input,
                                                  const KernelChoice& choice) {
  KERNSMITH_ASSIGN_OR_RETURN(OwnedProblem owned, MakeProblem(params));
  ConvolutionLayer layer;
  layer.params_ = params;
  layer.params_.weights = layer.params_.bias = nullptr;
  layer.params_.weight_scales = {};
  layer.params_.groups = owned.problem.depthwise ? params.input_channels : owned.problem.groups;
  layer.arithmetic_ = owned.problem.arithmetic;
  KERNSMITH_RETURN_IF_ERROR(layer.SetGeometry(input));
  KERNSMITH_ASSIGN_OR_RETURN(layer.packed_, Pack(owned, layer.geometry_, choice));
  if (layer.packed_->input_type() != params.input.type) layer.flip_ = &SelectX8FlipKernel(choice);
  KERNSMITH_RETURN_IF_ERROR(layer.Plan());
  return layer;
}

Result<ConvolutionLayer> ConvolutionLayer::Resized(ImageSize input) const {
  ConvolutionLayer layer = *this;
  KERNSMITH_RETURN_IF_ERROR(layer.SetGeometry(input));
  KERNSMITH_RETURN_IF_ERROR(layer.Plan());
  return layer;
}

Status ConvolutionLayer::SetGeometry(ImageSize input) {
  KERNSMITH_ASSIGN_OR_RETURN(const AxisGeometry y,
                             ResolveWindow(input.height, params_.height, params_.padding));
  KERNSMITH_ASSIGN_OR_RETURN(const AxisGeometry x,
                             ResolveWindow(input.width, params_.width, params_.padding));
  input_ = input;
  output_ = {input.batch, y.output, x.output};
  const size_t element = ElementSize(params_.input.type);
  const size_t batch = std::max<size_t>(input.batch, 1);
  if (std::max(
          SaturatingProduct({batch, input.height, input.width, params_.input_channels, element}),
          SaturatingProduct({batch, y.output, x.output, params_.output_channels, element})) >
      PTRDIFF_MAX) {
    return InvalidArgument("the size of the input or the output overflows");
  }

  images_ = input.batch;
  geometry_ = {input.height, input.width, y.output, x.output, y.pad_before, x.pad_before};
  if (params_.kind == ConvolutionKind::kFullyConnected) {
    images_ = input.batch * input.height * input.width;
    geometry_ = {};
  }
  if (images_ > 1 && runs_in_bands() && IsPointwise(params_.height) && IsPointwise(params_.width)) {
    geometry_.input_height = geometry_.output_height *= images_;
    images_ = 1;
  }
  input_row_bytes_ = geometry_.input_width * params_.input_channels * element;
  output_row_bytes_ = geometry_.output_width * params_.output_channels * element;
  return {};
}

Status ConvolutionLayer::Plan() {
  KERNSMITH_ASSIGN_OR_RETURN(plan_, packed_->Plan(geometry_));
  traits_ = plan_->traits();
  scratch_bytes_ = RoundUp(traits_.scratch_bytes, kCacheLineBytes);
  if (flip_ != nullptr) {
    const size_t stride = params_.height.stride;
    // At least a window's height, or most of the flipping would be done again for the next band.
    const size_t input_rows = std::max(kFlipBandBytes / input_row_bytes_, Extent(params_.height));
    flip_band_rows_ = RoundUp(DivideRoundUp(input_rows, stride), traits_.row_step);
    scratch_bytes_ += MostInputRows(flip_band_rows_) * input_row_bytes_;
  }

  // Depthwise kernels use each loaded byte for few products, and every output must be stored.
  const double depth =
      static_cast<double>(weight_bytes()) / static_cast<double>(params_.output_channels);
  const double weight = params_.kind == ConvolutionKind::kDepthwise ? 3 : 1;
  const double pixels = static_cast<double>(output_.batch * output_.height * output_.width);
  cost_ = pixels * static_cast<double>(params_.output_channels) * (depth * weight + 16) +
          8.0 * static_cast<double>(weight_bytes());
  return {};
}

size_t ConvolutionLayer::weight_bytes() const {
  return params_.output_channels * params_.height.size * params_.width.size *
         (params_.input_channels / params_.groups) *
         (arithmetic_ == Arithmetic::kFloat ? sizeof(float) : 1);
}

double ConvolutionLayer::multiply_adds() const {
  const size_t weights = weight_bytes() / (arithmetic_ == Arithmetic::kFloat ? sizeof(float) : 1);
  return static_cast<double>(output_.batch * output_.height * output_.width) *
         static_cast<double>(weights);
}

RowRange ConvolutionLayer::InputRows(RowRange output) const {
  const auto clip = [&](size_t padded_row) {
    return std::min(std::max(padded_row, geometry_.pad_top) - geometry_.pad_top,
                    geometry_.input_height);
  };
  const size_t stride = params_.height.stride;
  return {clip(output.begin * stride), clip((output.end - 1) * stride + Extent(params_.height))};
}

size_t ConvolutionLayer::MostInputRows(size_t output_rows) const {
  const size_t advance = SaturatingProduct({output_rows - 1, params_.height.stride});
  return std::min(SaturatingSum(advance, Extent(params_.height)), geometry_.input_height);
}

bool ConvolutionLayer::SplitsByChannels(size_t workers) const {
  const size_t channels = params_.output_channels, rows = images_ * geometry_.output_height;
  if (workers <= 1 || traits_.channel_step == 0 || channels <= traits_.channel_step) return false;
  // With rows every worker reads all of the weights; with channels, all of the input, which other
  // cores may have written.
  if (weight_bytes() > rows * (input_row_bytes_ + output_row_bytes_)) return true;
  const bool rows_are_uneven = DivideRoundUp(rows, workers) * workers * 8 >= rows * 9;
  return rows_are_uneven;
}

void ConvolutionLayer::RunTile(const ConvolutionTile& tile) const {
  if (flip_ == nullptr) return plan_->Run(tile);
  auto* flipped =
      static_cast<uint8_t*>(tile.scratch) + RoundUp(traits_.scratch_bytes, kCacheLineBytes);
  ConvolutionTile band = tile;
  for (; band.row_begin < tile.row_end; band.row_begin = band.row_end) {
    band.row_end = std::min(band.row_begin + flip_band_rows_, tile.row_end);
    const RowRange rows = InputRows({band.row_begin, band.row_end});
    if (rows.size() > 0) {
      flip_->run(rows.size() * input_row_bytes_,
                 static_cast<const uint8_t*>(tile.input) +
                     (rows.begin - tile.first_input_row) * input_row_bytes_,
                 flipped);
    }
    band.input = flipped;
    band.first_input_row = rows.begin;
    band.output = static_cast<std::byte*>(tile.output) +
                  (band.row_begin - tile.row_begin) * output_row_bytes_;
    plan_->Run(band);
  }
}

void ConvolutionLayer::RunRows(const void* input, size_t first_input_row, void* output,
                               RowRange rows, std::byte* scratch) const {
  RunTile(
      {input, first_input_row, output, rows.begin, rows.end, 0, params_.output_channels, scratch});
}

void ConvolutionLayer::Run(const void* input, void* output, std::byte* scratch,
                           size_t scratch_stride, LoadBalancer& threads) const {
  const size_t height = geometry_.output_height, all_rows = images_ * height;
  const size_t channels = params_.output_channels;
  // `rows` counts through all the images.
  const auto run = [&](RowRange rows, size_t channel_begin, size_t channel_end, size_t worker) {
    for (size_t image = images_ == 1 ? 0 : rows.begin / height; rows.begin < rows.end; ++image) {
      const size_t top = image * height, end = std::min(rows.end, top + height);
      RunTile(
          {static_cast<const std::byte*>(input) + image * geometry_.input_height * input_row_bytes_,
           0, static_cast<std::byte*>(output) + rows.begin * output_row_bytes_, rows.begin - top,
           end - top, channel_begin, channel_end, scratch + worker * scratch_stride});
      rows.begin = end;
    }
  };

  const size_t workers = UsefulWorkers(cost_, threads.available_workers());
  if (workers == 1 || all_rows == 0) return run({0, all_rows}, 0, channels, 0);
  const size_t step = SplitsByChannels(workers) ? traits_.channel_step : channels;
  // Each worker takes a run of a list that has every row of the first `step` channels, then
  // of the next, and so on: the end of one strip, some whole strips, and the start of another.
  const uint64_t outputs = uint64_t{channels} * all_rows;
  const auto position = [&](uint64_t output) {
    if (output == outputs) return std::pair(channels, size_t{0});
    const size_t channel = static_cast<size_t>(output / all_rows) / step * step;
    const size_t width = std::min(step, channels - channel);
    const uint64_t rest = output - uint64_t{channel} * all_rows;
    return std::pair(channel, static_cast<size_t>((rest + width / 2) / width));
  };
  threads.Run(workers, outputs, [&](uint64_t begin, uint64_t end, size_t worker) {
    auto [channel, row] = position(begin);
    const auto [end_channel, end_row] = position(end);
    if (row > 0 && channel < end_channel) {
      const size_t next = std::min(channel + step, channels);
      run({std::exchange(row, 0), all_rows}, std::exchange(channel, next), next, worker);
    }
    if (channel < end_channel) run({0, all_rows}, channel, end_channel, worker);
    run({row, end_row}, end_channel, std::min(end_channel + step, channels), worker);
  });
}

}  // namespace kernsmith
