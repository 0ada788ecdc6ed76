#include "src/operators/winograd/winograd_convolution.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/costs.h"
#include "src/configs/select.h"
#include "src/generated/lowbit_quantize.h"
#include "src/generated/winograd_input.h"
#include "src/generated/winograd_output.h"
#include "src/kernels/winograd/pack.h"
#include "src/operators/convolution/costs.h"
#include "src/operators/convolution/filter.h"
#include "src/operators/gemm/gemm_convolution.h"
#include "src/operators/winograd/winograd_plan.h"

namespace kernsmith {
namespace {

constexpr size_t kTaps = 9;
// Transformed weights are up to eight times the size of the layer's own.
constexpr size_t kMostTransformedBytes = size_t{32} << 20;

bool IsFloat(const ConvolutionProblem& problem) { return problem.arithmetic == Arithmetic::kFloat; }

bool HasWinogradWindow(const ConvolutionProblem& problem) {
  return !problem.depthwise && problem.groups == 1 && problem.window_height == 3 &&
         problem.window_width == 3 && problem.stride_height == 1 && problem.stride_width == 1 &&
         problem.dilation_height == 1 && problem.dilation_width == 1;
}

std::optional<WinogradEpilogue> EpilogueOf(const ConvolutionProblem& problem) {
  if (IsFloat(problem)) return WinogradEpilogue::kClamp;
  if (problem.arithmetic == Arithmetic::kQuantized) return WinogradEpilogue::kRequantize;
  if (problem.arithmetic == Arithmetic::kHybrid) return WinogradEpilogue::kDequantize;
  return std::nullopt;
}

size_t TransformedBytes(const WinogradScheme& scheme) {
  return SaturatingProduct({WinogradPositions(scheme.tile()), scheme.input_channels,
                            RoundUp(scheme.output_channels, scheme.output->channels),
                            ElementSize(scheme.input->output_type)});
}

// A block's transformed input and one strip's sums share the second cache. Every block reads all
// the weights, so where those are large it is better to have fewer blocks that spill a little.
void ChooseBlocks(const Cpu& cpu, WinogradScheme& scheme) {
  constexpr size_t kStripChannels = 64;  // A multiple of every kernel's columns.
  constexpr size_t kTileStep = 12;       // And of the common numbers of rows.
  const size_t padded_channels = RoundUp(scheme.output_channels, scheme.output->channels);
  scheme.strip_channels = std::min(kStripChannels, padded_channels);
  const size_t tile_bytes = WinogradPositions(scheme.tile()) *
                            (scheme.input_channels * ElementSize(scheme.input->output_type) +
                             scheme.strip_channels * sizeof(int32_t));
  const size_t least = TransformedBytes(scheme) > 2 * cpu.l2_bytes ? 5 * kTileStep : kTileStep;
  scheme.block_tiles =
      std::clamp(cpu.l2_bytes / 2 / tile_bytes / kTileStep * kTileStep, least, 8 * kTileStep);
}

std::optional<WinogradScheme> ChooseScheme(size_t tile, const ConvolutionProblem& problem,
                                           const KernelChoice& choice) {
  const std::optional<WinogradEpilogue> epilogue = EpilogueOf(problem);
  if (!HasWinogradWindow(problem) || !epilogue) return std::nullopt;
  const DataType transformed = IsFloat(problem) ? DataType::kFloat32 : DataType::kInt16;
  WinogradScheme scheme = {.input_channels = problem.input_channels,
                           .output_channels = problem.output_channels};
  scheme.input = SelectKernel<WinogradInputKernel>(choice, [&](const WinogradInputKernel& k) {
    return k.tile == tile && k.output_type == transformed && k.channels <= problem.input_channels;
  });
  scheme.output = SelectKernel<WinogradOutputKernel>(
      choice,
      [&](const WinogradOutputKernel& k) { return k.tile == tile && k.epilogue == epilogue; },
      // A step of channels that is cut short is stored slowly.
      [&](const WinogradOutputKernel& k) {
        const size_t cut = problem.output_channels % k.channels == 0 ? 0 : 2;
        return static_cast<double>(DivideRoundUp(problem.output_channels, k.channels) + cut);
      });
  if (scheme.input == nullptr || TransformedBytes(scheme) > kMostTransformedBytes) {
    return std::nullopt;
  }
  ChooseBlocks(choice.cpu, scheme);
  return scheme;
}

MatMulParams ProductOf(const WinogradScheme& scheme, size_t columns, const void* weights) {
  return {.type = scheme.input->output_type == DataType::kFloat32 ? MatMulType::kF32
                                                                  : MatMulType::kS16S32,
          .m = scheme.block_tiles,
          .n = columns,
          .k = scheme.input_channels,
          .transpose_b = true,
          .c_stride = scheme.strip_channels,
          .constant_b = weights};
}

// Of one position.
Cost ProductCost(const WinogradScheme& scheme, size_t tiles, const KernelChoice& choice) {
  // Selection only asks whether the right side is constant.
  MatMulParams params =
      ProductOf(scheme, RoundUp(scheme.output_channels, scheme.output->channels), &scheme);
  params.m = tiles;
  params.c_stride = 0;
  const MatMulSelection selection = SelectMatMul(params, choice, /*spares_minus_128=*/false);
  if (params.type == MatMulType::kF32) return CostOfCycles(selection.cycles);
  // The direct method's family prices its multiplies on a scale of its own. Where they are the same
  // instructions, that price applies here too.
  const GemmTile &own = selection.kernel->tile,
                 &direct = *TypicalGemmKernel(Arithmetic::kQuantized, choice).tile;
  const bool are_alike =
      direct.right == own.right && direct.group == own.group && direct.lanes == own.lanes;
  return CostOfCycles(selection.cycles) *
         (are_alike ? static_cast<double>(direct.product_cost) / own.product_cost : 1);
}

Cost CostOf(const WinogradScheme& scheme, const ConvolutionGeometry& geometry,
            const KernelChoice& choice) {
  // To transform one vector at one position, and to start one product.
  constexpr Cost kInputCost = 1.0, kOutputCost = 1.2, kCallCost = 15;
  const auto real = [](size_t count) { return static_cast<double>(count); };
  const size_t tiles = DivideRoundUp(geometry.output_height, scheme.tile()) *
                       DivideRoundUp(geometry.output_width, scheme.tile());
  const double blocks = real(DivideRoundUp(tiles, scheme.block_tiles));
  const double strips = real(DivideRoundUp(scheme.output_channels, scheme.strip_channels));
  const double positions = real(WinogradPositions(scheme.tile()));
  const Cost transforms =
      kInputCost * real(DivideRoundUp(scheme.input_channels, scheme.input->channels)) +
      kOutputCost * real(DivideRoundUp(scheme.output_channels, scheme.output->channels));
  const Cost product = ProductCost(scheme, tiles, choice);
  const size_t bytes = TransformedBytes(scheme);
  return positions * (product + transforms * real(tiles) + kCallCost * blocks * strips) +
         CostOfCycles(real(bytes) * CostsOf(choice.cpu).far_byte) + CostOfUncachedWeights(bytes);
}

// Whether the weights' values allow it. The transforms would spread an infinite one.
bool SuitsWeights(size_t tile, const ConvolutionProblem& problem) {
  const size_t count = problem.output_channels * kTaps * problem.input_channels;
  if (IsFloat(problem)) {
    constexpr float kLargest = 0x1p100f;
    int outside = 0;
    for (const float weight : std::span(static_cast<const float*>(problem.weights), count)) {
      outside |= std::abs(weight) < kLargest ? 0 : 1;
    }
    return outside == 0;
  }
  const int32_t zero_point = problem.weight_zero_point;
  const auto is_large = [&](int8_t code) {
    return std::abs(code - zero_point) > WinogradWeightLimit(tile);
  };
  if ((is_large(INT8_MIN) || is_large(INT8_MAX)) &&
      std::ranges::any_of(std::span(static_cast<const int8_t*>(problem.weights), count),
                          is_large)) {
    return false;
  }
  for (size_t channel = 0; channel < problem.output_channels; ++channel) {
    const SumRange sums = RangeOfProducts(problem, channel);
    if (std::max(-sums.min, sums.max) >= WinogradSumLimit(tile)) return false;
  }
  return true;
}

const KernelInfo* ReportedKernel(const WinogradScheme& scheme, const KernelChoice& choice) {
  return choice.forced == &scheme.input->info ? choice.forced : &scheme.output->info;
}

std::optional<ConvolutionEstimate> Estimate(size_t tile, const ConvolutionProblem& problem,
                                            const ConvolutionGeometry& expected,
                                            const KernelChoice& choice) {
  const std::optional<WinogradScheme> scheme = ChooseScheme(tile, problem, choice);
  if (!scheme) return std::nullopt;
  return ConvolutionEstimate{.cost = CostOf(*scheme, expected, choice),
                             .packed_bytes = TransformedBytes(*scheme),
                             .is_forced = ReportedKernel(*scheme, choice) == choice.forced};
}

class PackedWinograd final : public PackedConvolution {
 public:
  PackedWinograd(WinogradLayer layer, DataType input_type)
      : layer_(std::move(layer)), input_type_(input_type) {}

  DataType input_type() const override { return input_type_; }
  Result<std::unique_ptr<ConvolutionPlan>> Plan(
      const ConvolutionGeometry& geometry) const override {
    return PlanWinograd(layer_, geometry);
  }

 private:
  WinogradLayer layer_;
  DataType input_type_;
};

// Transforms one strip's filters at a time, into [position][output channel][input channel].
template <class Transformed, class Transform>
Status PackProducts(const KernelChoice& choice, WinogradLayer& layer, Transform transform) {
  const WinogradScheme& scheme = layer.scheme;
  const size_t depth = scheme.input_channels, positions = WinogradPositions(scheme.tile());
  const size_t stride = scheme.strip_channels * depth + kCacheLineBytes / sizeof(Transformed);
  std::vector<Transformed> strip(positions * stride);
  layer.products.reserve(DivideRoundUp(scheme.output_channels, scheme.strip_channels) * positions);
  for (size_t first = 0; first < scheme.output_channels; first += scheme.strip_channels) {
    const size_t columns = std::min(scheme.strip_channels, scheme.output_channels - first);
    for (size_t column = 0; column < columns; ++column) {
      transform((first + column) * kTaps * depth, &strip[column * depth], stride);
    }
    // Whole vectors of columns multiply fastest, and leave nothing undefined for the transform.
    const size_t padded_columns = RoundUp(columns, scheme.output->channels);
    for (size_t p = 0; p < positions; ++p) {
      KERNSMITH_RETURN_IF_ERROR(layer.products.emplace_back().Prepare(
          ProductOf(scheme, padded_columns, &strip[p * stride]), choice));
    }
  }
  return {};
}

Status PackProducts(const ConvolutionProblem& problem, const KernelChoice& choice,
                    WinogradLayer& layer) {
  const size_t tile = layer.scheme.tile(), depth = problem.input_channels;
  if (IsFloat(problem)) {
    return PackProducts<float>(choice, layer, [&](size_t filter, float* target, size_t stride) {
      TransformFilter(tile, static_cast<const float*>(problem.weights) + filter, depth, target,
                      stride);
    });
  }
  return PackProducts<int16_t>(choice, layer, [&](size_t filter, int16_t* target, size_t stride) {
    TransformFilter(tile, static_cast<const int8_t*>(problem.weights) + filter,
                    problem.weight_zero_point, depth, target, stride);
  });
}

PackedResult Pack(size_t tile, const ConvolutionProblem& problem, const KernelChoice& choice) {
  const WinogradScheme scheme = *ChooseScheme(tile, problem, choice);
  const KernelInfo* kernel = ReportedKernel(scheme, choice);
  if (!SuitsWeights(tile, problem)) {
    if (kernel != choice.forced) return std::unique_ptr<PackedConvolution>();
    return InvalidArgument(kernel->name, " cannot take weights as large as this layer's");
  }
  WinogradLayer layer = {
      .scheme = scheme,
      .reported_kernel = kernel,
      .input_bytes = IsFloat(problem) ? sizeof(float) : 1,
      .output_bytes = ElementSize(problem.output.type),
      .input_args = {.channels = scheme.input_channels, .tile_stride = scheme.input_channels},
      .output_args = {.tile_stride = scheme.strip_channels,
                      .pixel_stride = scheme.output_channels,
                      .min = problem.output_range.min,
                      .max = problem.output_range.max},
  };
  if (problem.arithmetic == Arithmetic::kQuantized) {
    layer.input_args.flip = FlipToUnsigned(problem.input.type);
    layer.input_args.zero_point =
        static_cast<uint8_t>(Recode(problem.input, DataType::kUint8).zero_point);
    layer.output_args.codes = MakeOutputParams(problem.output.zero_point, problem.output_codes.min,
                                               problem.output_codes.max);
  }
  if (problem.arithmetic == Arithmetic::kHybrid) {
    layer.quantize = &SelectKernel<LowbitQuantizeKernel>(choice);
    layer.symmetric = problem.symmetric_input;
  }
  KERNSMITH_ASSIGN_OR_RETURN(
      layer.planes,
      PackPlanes(*scheme.output, {scheme.output_channels, problem.bias,
                                  problem.weight_scales.data(), problem.scales.data()}));
  KERNSMITH_RETURN_IF_ERROR(PackProducts(problem, choice, layer));
  return MakePacked<PackedWinograd>(std::move(layer), problem.input.type);
}

}  // namespace

std::optional<ConvolutionEstimate> EstimateWinograd2x2(const ConvolutionProblem& problem,
                                                       const ConvolutionGeometry& expected,
                                                       const KernelChoice& choice) {
  return Estimate(2, problem, expected, choice);
}

PackedResult PackWinograd2x2(const ConvolutionProblem& problem,
                             const ConvolutionGeometry& /*expected*/, const KernelChoice& choice) {
  return Pack(2, problem, choice);
}

std::optional<ConvolutionEstimate> EstimateWinograd4x4(const ConvolutionProblem& problem,
                                                       const ConvolutionGeometry& expected,
                                                       const KernelChoice& choice) {
  return Estimate(4, problem, expected, choice);
}

PackedResult PackWinograd4x4(const ConvolutionProblem& problem,
                             const ConvolutionGeometry& /*expected*/, const KernelChoice& choice) {
  return Pack(4, problem, choice);
}

}  // namespace kernsmith
