#include "src/operators/dwrows/row_depthwise.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/f32_dwrows_config.h"
#include "src/configs/qs8_dwrows_config.h"
#include "src/kernels/dwrows/pack.h"
#include "src/operators/dwrows/row_plan.h"

namespace kernsmith {
namespace {

using Packed = std::unique_ptr<PackedConvolution>;

constexpr size_t kWidestTile = 64;

// `Args` is the kernel's, complete but for the walk.
template <class Kernel, class Args>
class TypedRows final : public PackedRows {
 public:
  TypedRows(RowLayer layer, const Args& args) : PackedRows(std::move(layer)), args_(args) {}

  void RunKernel(const KernelInfo& kernel, const RowWalk& walk) const override {
    Args args = args_;
    args.walk = walk;
    reinterpret_cast<const Kernel&>(kernel).run(args);  // `info` is the first member.
  }

 private:
  Args args_;
};

// The 32-bit lanes of a kernel's vectors.
size_t LanesOf(const Qs8DwrowsKernel& kernel) {
  return size_t{kernel.rows} * kernel.channels / kRowPlanes;
}
size_t LanesOf(const F32DwrowsKernel& kernel) { return kernel.channels; }

bool HasRowWindow(const ConvolutionProblem& problem) {
  return problem.depthwise && problem.arithmetic != Arithmetic::kInt16 &&
         problem.window_height == problem.window_width &&
         problem.stride_height == problem.stride_width && problem.dilation_height == 1 &&
         problem.dilation_width == 1;
}

// The kernels that may share a layer, one for each width of tile, widest first. Empty to decline.
template <class Kernel>
std::vector<const Kernel*> Candidates(const Kernel* (*select)(const KernelChoice&, size_t, size_t,
                                                              size_t),
                                      const ConvolutionProblem& problem,
                                      const KernelChoice& choice) {
  const Kernel* best = select(choice, problem.window_height, problem.stride_height, 0);
  if (best == nullptr) return {};
  if (&best->info == choice.forced || LanesOf(*best) == 1) return {best};
  std::vector<const Kernel*> kernels;
  for (size_t channels = kWidestTile; channels != 0; channels /= 2) {
    const Kernel* kernel = select(choice, best->window, best->stride, channels);
    if (kernel != nullptr && LanesOf(*kernel) > 1) kernels.push_back(kernel);
  }
  return kernels;
}

template <class Kernel, class Weights>
Status AddSegment(const Kernel& kernel, const Weights& weights, size_t first_channel, size_t blocks,
                  RowLayer& layer) {
  const size_t block_bytes = RowBlockBytes(kernel, weights);
  KERNSMITH_ASSIGN_OR_RETURN(Buffer packed,
                             Buffer::AllocateZeroed(SaturatingProduct({blocks, block_bytes})));
  for (size_t block = 0; block < blocks; ++block) {
    PackRowBlock(kernel, weights, first_channel + block * kernel.channels,
                 packed.data() + block * block_bytes);
  }
  layer.segments.push_back({.kernel = &kernel.info,
                            .tile_rows = kernel.rows,
                            .tile_channels = kernel.channels,
                            .first_channel = first_channel,
                            .blocks = blocks,
                            .block_bytes = block_bytes,
                            .packed = std::move(packed)});
  return {};
}

template <class Kernel>
struct Segment {
  const Kernel* kernel;
  size_t first_channel;
  size_t blocks;
};

// The body goes to the widest tile that the layer fills, and the tail to the narrowest that covers
// what is left.
template <class Kernel>
std::vector<Segment<Kernel>> Segments(const std::vector<const Kernel*>& kernels, size_t channels) {
  const Kernel* body = *std::find_if(kernels.begin(), kernels.end() - 1,
                                     [&](const Kernel* k) { return k->channels <= channels; });
  const size_t blocks = std::max<size_t>(channels / body->channels, 1);
  const size_t covered = blocks * body->channels;
  if (covered >= channels) return {{body, 0, blocks}};
  const Kernel* tail = *std::find_if(kernels.rbegin(), kernels.rend(), [&](const Kernel* k) {
    return covered + k->channels >= channels;
  });
  return {{body, 0, blocks}, {tail, channels - tail->channels, 1}};
}

template <class Kernel, class Weights, class Args>
PackedResult PackSegments(const std::vector<const Kernel*>& kernels, const Weights& weights,
                          const Args& args, RowLayer layer) {
  for (const auto& [kernel, first_channel, blocks] : Segments(kernels, layer.channels)) {
    KERNSMITH_RETURN_IF_ERROR(AddSegment(*kernel, weights, first_channel, blocks, layer));
  }
  return MakePacked<TypedRows<Kernel, Args>>(std::move(layer), args);
}

template <class Kernel, class Weights>
std::optional<ConvolutionEstimate> EstimateFor(const std::vector<const Kernel*>& kernels,
                                               const Weights& weights,
                                               const ConvolutionProblem& problem,
                                               const ConvolutionGeometry& expected,
                                               const KernelChoice& choice) {
  if (kernels.empty()) return std::nullopt;
  // For one vector, and then for one pixel that is copied.
  constexpr Cost kTapCost = 0.14, kOutputCost = 0.7, kRepeatCost = 0.6, kWidenCost = 0.8;
  const auto real = [](size_t count) { return static_cast<double>(count); };
  const double inputs = real(problem.stride_height * problem.stride_width);  // For each output.
  const Cost repeat = problem.output_channels == problem.input_channels ? 0 : kRepeatCost * inputs;
  const Cost vector = real(problem.depth()) * kTapCost + kOutputCost + repeat;
  ConvolutionEstimate estimate = {.is_forced = &kernels[0]->info == choice.forced};
  for (const auto& [kernel, first_channel, blocks] : Segments(kernels, problem.output_channels)) {
    const Cost widen = kernel->channels > problem.output_channels ? kWidenCost * (1 + inputs) : 0;
    estimate.cost += real(expected.output_height) * real(expected.output_width) *
                     (real(blocks * kernel->channels) / real(LanesOf(*kernel)) * vector + widen);
    estimate.packed_bytes = SaturatingSum(
        estimate.packed_bytes, SaturatingProduct({blocks, RowBlockBytes(*kernel, weights)}));
  }
  return estimate;
}

PackedResult PackQuantized(const ConvolutionProblem& problem, const KernelChoice& choice,
                           RowLayer layer) {
  const auto kernels = Candidates(SelectQs8DwrowsKernel, problem, choice);
  if (kernels.empty()) return Packed();
  layer.input_type = kernels.front()->input_type;  // One architecture's vector kernels agree.
  const int32_t zero_point = Recode(problem.input, layer.input_type).zero_point;
  layer.padding_byte = static_cast<uint8_t>(zero_point);
  const Qs8RowWeights weights = {.channels = layer.channels,
                                 .taps = static_cast<const int8_t*>(problem.weights),
                                 .bias = static_cast<const int32_t*>(problem.bias),
                                 .scales = problem.scales.data(),
                                 .zero_point = problem.weight_zero_point,
                                 .input_zero_point = zero_point};
  const OutputParams output = MakeOutputParams(problem.output.zero_point, problem.output_codes.min,
                                               problem.output_codes.max);
  const Qs8DwrowsArgs args = MakeRowArgs(*kernels.front(), weights, output);
  return PackSegments(kernels, weights, args, std::move(layer));
}

PackedResult PackFloat(const ConvolutionProblem& problem, const KernelChoice& choice,
                       RowLayer layer) {
  const auto kernels = Candidates(SelectF32DwrowsKernel, problem, choice);
  if (kernels.empty()) return Packed();
  const F32RowWeights weights = {.channels = layer.channels,
                                 .taps = static_cast<const float*>(problem.weights),
                                 .bias = static_cast<const float*>(problem.bias)};
  const F32DwrowsArgs args = {.min = problem.output_range.min, .max = problem.output_range.max};
  return PackSegments(kernels, weights, args, std::move(layer));
}

}  // namespace

std::optional<ConvolutionEstimate> EstimateRowDepthwise(const ConvolutionProblem& problem,
                                                        const ConvolutionGeometry& expected,
                                                        const KernelChoice& choice) {
  if (!HasRowWindow(problem)) return std::nullopt;
  if (problem.arithmetic == Arithmetic::kFloat) {
    return EstimateFor(Candidates(SelectF32DwrowsKernel, problem, choice), F32RowWeights{}, problem,
                       expected, choice);
  }
  return EstimateFor(Candidates(SelectQs8DwrowsKernel, problem, choice),
                     Qs8RowWeights{.zero_point = problem.weight_zero_point}, problem, expected,
                     choice);
}

PackedResult PackRowDepthwise(const ConvolutionProblem& problem,
                              const ConvolutionGeometry& /*expected*/, const KernelChoice& choice) {
  if (!HasRowWindow(problem)) return Packed();
  RowLayer layer = {.window = problem.window_height,
                    .stride = problem.stride_height,
                    .channels = problem.output_channels,
                    .multiplier = problem.output_channels / problem.input_channels,
                    .cache_bytes = 2 * choice.cpu.l1_bytes};
  return problem.arithmetic == Arithmetic::kQuantized
             ? PackQuantized(problem, choice, std::move(layer))
             : PackFloat(problem, choice, std::move(layer));
}

}  // namespace kernsmith
