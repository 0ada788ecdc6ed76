#include "src/operators/dwrows/row_depthwise.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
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

// The kernels that may share a layer, one for each width of tile, widest first. Empty to decline.
template <class Kernel>
std::vector<const Kernel*> Candidates(const Kernel* (*select)(const KernelChoice&, size_t, size_t,
                                                              size_t),
                                      const ConvolutionProblem& problem,
                                      const KernelChoice& choice) {
  const Kernel* best = select(choice, problem.window_height, problem.stride_height, 0);
  if (best == nullptr) return {};
  if (&best->info == choice.forced) return {best};
  if (best->info.isa == Isa::kScalar) {
    // These ship a vector unipass kernel for every layer, but not a row kernel.
    if (choice.cpu.Has(Isa::kSse2) || choice.cpu.Has(Isa::kWasmsimd)) return {};
    return {best};
  }
  std::vector<const Kernel*> kernels;
  for (size_t channels = kWidestTile; channels != 0; channels /= 2) {
    const Kernel* kernel = select(choice, best->window, best->stride, channels);
    if (kernel != nullptr && kernel->info.isa != Isa::kScalar) kernels.push_back(kernel);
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

// The body goes to the widest tile that the layer fills, and the tail to the narrowest that covers
// what is left.
template <class Kernel, class Weights, class Args>
Result<Packed> PackSegments(const std::vector<const Kernel*>& kernels, const Weights& weights,
                            const Args& args, RowLayer layer) {
  const size_t channels = layer.channels;
  const Kernel& body = **std::find_if(kernels.begin(), kernels.end() - 1,
                                      [&](const Kernel* k) { return k->channels <= channels; });
  const size_t blocks = std::max<size_t>(channels / body.channels, 1);
  KERNSMITH_RETURN_IF_ERROR(AddSegment(body, weights, 0, blocks, layer));
  if (const size_t covered = blocks * body.channels; covered < channels) {
    const Kernel& tail = **std::find_if(kernels.rbegin(), kernels.rend(), [&](const Kernel* k) {
      return covered + k->channels >= channels;
    });
    KERNSMITH_RETURN_IF_ERROR(AddSegment(tail, weights, channels - tail.channels, 1, layer));
  }
  return Packed(std::make_unique<TypedRows<Kernel, Args>>(std::move(layer), args));
}

Result<Packed> PackQuantized(const ConvolutionProblem& problem, const KernelChoice& choice,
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

Result<Packed> PackFloat(const ConvolutionProblem& problem, const KernelChoice& choice,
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

Result<Packed> PackRowDepthwise(const ConvolutionProblem& problem,
                                const ConvolutionGeometry& /*expected*/,
                                const KernelChoice& choice) {
  if (!problem.depthwise || problem.input_channels != problem.output_channels ||
      problem.window_height != problem.window_width ||
      problem.stride_height != problem.stride_width || problem.dilation_height != 1 ||
      problem.dilation_width != 1) {
    return Packed();
  }
  RowLayer layer = {.window = problem.window_height,
                    .stride = problem.stride_height,
                    .channels = problem.input_channels,
                    .cache_bytes = 2 * choice.cpu.l1_bytes};
  return problem.arithmetic == Arithmetic::kQuantized
             ? PackQuantized(problem, choice, std::move(layer))
             : PackFloat(problem, choice, std::move(layer));
}

}  // namespace kernsmith
