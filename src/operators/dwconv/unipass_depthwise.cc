#include "src/operators/dwconv/unipass_depthwise.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/f32_dwconv_config.h"
#include "src/configs/qs8_dwconv_config.h"
#include "src/kernels/dwconv/packing.h"
#include "src/operators/dwconv/unipass_plan.h"

namespace kernsmith {
namespace {

// `call` passes a row to the kernel, with the parameters of the layer's arithmetic.
template <class Call>
class PackedWithCall final : public PackedUnipass {
 public:
  PackedWithCall(UnipassLayer layer, Call call) : PackedUnipass(std::move(layer)), call_(call) {}
  void RunKernel(const UnipassRow& row) const override { call_(row); }

 private:
  Call call_;
};

template <class Call>
PackedResult WithCall(UnipassLayer layer, Call call) {
  return MakePacked<PackedWithCall<Call>>(std::move(layer), call);
}

DepthwiseShape ShapeOf(const ConvolutionProblem& problem) {
  return {problem.window_height, problem.window_width, problem.output_channels};
}

// `zero_byte` is every byte of the input element that means 0.
Result<UnipassLayer> MakeLayer(const ConvolutionProblem& problem, const KernelInfo& kernel,
                               const UnipassTile& tile, DataType input_type, int32_t zero_byte,
                               UnipassBlocks weights) {
  const size_t channels = std::max(problem.output_channels, tile.channels);
  KERNSMITH_ASSIGN_OR_RETURN(
      Buffer zero_pixel, Buffer::Allocate(SaturatingProduct({channels, ElementSize(input_type)})));
  std::memset(zero_pixel.data(), zero_byte, zero_pixel.size());
  return UnipassLayer{
      .input_channels = problem.input_channels,
      .output_channels = problem.output_channels,
      .height = {problem.window_height, problem.stride_height, problem.dilation_height},
      .width = {problem.window_width, problem.stride_width, problem.dilation_width},
      .kernel = &kernel,
      .input_type = input_type,
      .channel_tile = tile.channels,
      .taps = tile.TapsRead(ShapeOf(problem).taps()),
      .weights = std::move(weights),
      .zero_pixel = std::move(zero_pixel),
  };
}

// The least and the greatest weight, less the zero point.
CodeRange WeightRange(std::span<const int8_t> weights, int32_t zero_point) {
  int8_t min = INT8_MAX;
  int8_t max = INT8_MIN;
  for (const int8_t weight : weights) {
    min = std::min(min, weight);
    max = std::max(max, weight);
  }
  return {min - zero_point, max - zero_point};
}

PackedResult PackQuantized(const ConvolutionProblem& problem, const KernelChoice& choice) {
  const DepthwiseShape shape = ShapeOf(problem);
  const auto* weights = static_cast<const int8_t*>(problem.weights);
  const CodeRange range =
      WeightRange({weights, shape.taps() * shape.channels}, problem.weight_zero_point);
  KERNSMITH_ASSIGN_OR_RETURN(const Qs8DwconvKernel* kernel,
                             SelectQs8DwconvKernel(choice, shape.taps(), shape.channels, range));

  const Qs8DepthwiseWeights source = {
      .shape = shape,
      .weights = weights,
      .weight_zero_point = problem.weight_zero_point,
      .input_zero_point = Recode(problem.input, kernel->input_type).zero_point,
      .bias = static_cast<const int32_t*>(problem.bias),
      .scales = problem.scales.data(),
  };
  KERNSMITH_ASSIGN_OR_RETURN(UnipassBlocks blocks, PackUnipassWeights(*kernel, source));
  KERNSMITH_ASSIGN_OR_RETURN(UnipassLayer layer,
                             MakeLayer(problem, kernel->info, kernel->tile(), kernel->input_type,
                                       source.input_zero_point, std::move(blocks)));
  const OutputParams params = MakeOutputParams(problem.output.zero_point, problem.output_codes.min,
                                               problem.output_codes.max);
  return WithCall(std::move(layer),
                  [run = kernel->run, params](const UnipassRow& row) { run(row, params); });
}

PackedResult PackFloat(const ConvolutionProblem& problem, const KernelChoice& choice) {
  const DepthwiseShape shape = ShapeOf(problem);
  const F32DwconvKernel& kernel = SelectF32DwconvKernel(choice, shape.taps(), shape.channels);
  KERNSMITH_ASSIGN_OR_RETURN(
      UnipassBlocks blocks,
      PackUnipassWeights(kernel, shape, static_cast<const float*>(problem.weights),
                         static_cast<const float*>(problem.bias)));
  KERNSMITH_ASSIGN_OR_RETURN(
      UnipassLayer layer,
      MakeLayer(problem, kernel.info, kernel.tile(), DataType::kFloat32, 0, std::move(blocks)));
  return WithCall(std::move(layer), [run = kernel.run, range = problem.output_range](
                                        const UnipassRow& row) { run(row, range.min, range.max); });
}

// `tap_cost` and `channel_bytes` are those of the arithmetic.
template <class Kernel>
ConvolutionEstimate EstimateFor(const Kernel& kernel, Cost tap_cost, size_t channel_bytes,
                                const ConvolutionProblem& problem,
                                const ConvolutionGeometry& expected, const KernelChoice& choice) {
  constexpr Cost kOutputCost = 1, kPointerCost = 0.4,
                 kRepeatCost = 0.6;  // The others are a vector's.
  const size_t channels = RoundUp(problem.output_channels, kernel.channel_tile);
  const size_t taps = kernel.tile().TapsRead(problem.depth());
  const auto real = [](size_t count) { return static_cast<double>(count); };
  const Cost repeat = problem.output_channels == problem.input_channels
                          ? 0
                          : kRepeatCost * real(problem.stride_height) * real(problem.stride_width);
  const Cost pixel =
      real(channels) / real(kernel.lanes) * (real(taps) * tap_cost + kOutputCost + repeat) +
      real(problem.dilation_width == 1 ? problem.window_height : taps) * kPointerCost;
  return {.cost = real(expected.output_height) * real(expected.output_width) * pixel,
          .packed_bytes = SaturatingProduct({channels, channel_bytes}),
          .is_forced = &kernel.info == choice.forced};
}

}  // namespace

std::optional<ConvolutionEstimate> EstimateUnipassDepthwise(const ConvolutionProblem& problem,
                                                            const ConvolutionGeometry& expected,
                                                            const KernelChoice& choice) {
  constexpr Cost kFloatTapCost = 0.4, kCodeTapCost = 0.35;
  if (!problem.depthwise || problem.arithmetic == Arithmetic::kInt16) return std::nullopt;
  const size_t taps = problem.depth(), channels = problem.output_channels;
  if (problem.arithmetic == Arithmetic::kFloat) {
    const F32DwconvKernel& kernel = SelectF32DwconvKernel(choice, taps, channels);
    return EstimateFor(kernel, kFloatTapCost, (1 + kernel.tile().TapsRead(taps)) * sizeof(float),
                       problem, expected, choice);
  }
  // No kernel refuses weights of 0. Packing looks at the real ones.
  const Qs8DwconvKernel& kernel = **SelectQs8DwconvKernel(choice, taps, channels, {0, 0});
  const size_t slots = RoundUp(kernel.tile().TapsRead(taps), kernel.interleaved_taps);
  return EstimateFor(
      kernel, kCodeTapCost,
      sizeof(int32_t) + PackedScaleBytes(choice.requantization) + slots * kernel.weight_bytes,
      problem, expected, choice);
}

PackedResult PackUnipassDepthwise(const ConvolutionProblem& problem,
                                  const ConvolutionGeometry& /*expected*/,
                                  const KernelChoice& choice) {
  if (!problem.depthwise) return std::unique_ptr<PackedConvolution>();
  return problem.arithmetic == Arithmetic::kFloat ? PackFloat(problem, choice)
                                                  : PackQuantized(problem, choice);
}

}  // namespace kernsmith
