#include "src/operators/gemm/gemm_convolution.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/f32_gemm_config.h"
#include "src/configs/hybrid_gemm_config.h"
#include "src/configs/hybrid_quantize_config.h"
#include "src/configs/qs8_gemm_config.h"
#include "src/kernels/requantize/pack.h"
#include "src/operators/gemm/gemm_plan.h"

namespace kernsmith {
namespace {

// A row of the window is one run where its taps adjoin in memory; otherwise each tap is.
GemmDepth DepthOf(const ConvolutionProblem& problem) {
  if (problem.groups == 1 && problem.dilation_width == 1) {
    return {problem.window_height, problem.window_width * problem.input_channels};
  }
  return {problem.window_height * problem.window_width, problem.input_channels / problem.groups};
}

AnyGemmKernel Select(const ConvolutionProblem& problem, const ConvolutionGeometry& geometry,
                     const KernelChoice& choice, const GemmTile* packed_for) {
  const GemmShape shape = {
      .rows = SaturatingProduct({geometry.output_height, geometry.output_width}),
      .columns = problem.output_channels / problem.groups,
      .depth = DepthOf(problem),
      .packed_for = packed_for,
  };
  const auto any = [](const auto& kernel) {
    return AnyGemmKernel{&kernel.info, kernel.run, kernel.tile};
  };
  if (problem.arithmetic == Arithmetic::kFloat) return any(SelectF32GemmKernel(choice, shape));
  if (problem.arithmetic == Arithmetic::kHybrid) return any(SelectHybridGemmKernel(choice, shape));
  return any(SelectQs8GemmKernel(choice, shape));
}

int32_t InputZeroPoint(const ConvolutionProblem& problem, DataType type) {
  if (problem.arithmetic == Arithmetic::kQuantized) return Recode(problem.input, type).zero_point;
  return type == DataType::kUint8 ? 128 : 0;  // Hybrid layers quantize symmetrically.
}

GemmOutputParams OutputParamsOf(const ConvolutionProblem& problem, Requantization mode) {
  if (problem.arithmetic != Arithmetic::kQuantized) {
    return {.min = problem.output_range.min, .max = problem.output_range.max};
  }
  const auto [min, max] = problem.output_codes;
  return {
      .codes = MakeOutputParams(problem.output.zero_point, min, max),
      .only_saturates = problem.output.zero_point == min && max - min == UINT8_MAX &&
                        !NeedsOverflowGuard(mode, problem.scales.data(), problem.scales.size()),
  };
}

class PackedGemm final : public PackedConvolution {
 public:
  PackedGemm(GemmLayer layer, const GemmTile& tile, const KernelChoice& choice)
      : layer_(std::move(layer)), tile_(tile), choice_(choice) {}

  DataType input_type() const override {
    return layer_.problem.arithmetic == Arithmetic::kQuantized ? tile_.input : DataType::kFloat32;
  }

  Result<std::unique_ptr<ConvolutionPlan>> Plan(
      const ConvolutionGeometry& geometry) const override {
    return PlanGemm(layer_, Select(layer_.problem, geometry, choice_, &tile_), geometry,
                    choice_.cpu);
  }

 private:
  GemmLayer layer_;
  GemmTile tile_;
  KernelChoice choice_;
};

}  // namespace

Result<std::unique_ptr<PackedConvolution>> PackGemmConvolution(const ConvolutionProblem& problem,
                                                               const ConvolutionGeometry& expected,
                                                               const KernelChoice& choice) {
  if (problem.depthwise) return std::unique_ptr<PackedConvolution>();
  const GemmTile tile = Select(problem, expected, choice, nullptr).tile;
  GemmLayer layer = {
      .problem = problem,
      .depth = DepthOf(problem),
      .input_zero_point = InputZeroPoint(problem, tile.input),
      .output = OutputParamsOf(problem, choice.requantization),
  };
  if (problem.arithmetic == Arithmetic::kHybrid)
    layer.quantize = SelectHybridQuantizeKernel(choice).run;
  const GemmWeights weights = {
      .groups = problem.groups,
      .columns = problem.output_channels / problem.groups,
      .depth = layer.depth,
      .weights = problem.weights,
      .bias = problem.bias,
      .input_zero_point = layer.input_zero_point,
      .weight_zero_point = problem.weight_zero_point,
      .scales = problem.arithmetic == Arithmetic::kQuantized ? problem.scales.data() : nullptr,
      .requantization = choice.requantization,
      .weight_scales =
          problem.arithmetic == Arithmetic::kHybrid ? problem.weight_scales.data() : nullptr,
  };
  KERNSMITH_ASSIGN_OR_RETURN(layer.panels, GemmPanels::Pack(tile, weights));
  layer.problem.weights = layer.problem.bias = nullptr;
  layer.problem.scales = {};
  layer.problem.weight_scales = {};
  return std::unique_ptr<PackedConvolution>(
      std::make_unique<PackedGemm>(std::move(layer), tile, choice));
}

DataType GemmInputType(const KernelChoice& choice) {
  return SelectQs8GemmKernel(choice, kLargeGemm).tile.input;
}

}  // namespace kernsmith
