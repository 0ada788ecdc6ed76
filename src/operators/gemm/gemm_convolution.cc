#include "src/operators/gemm/gemm_convolution.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/configs/gemm_cost.h"
#include "src/generated/f32_gemm.h"
#include "src/generated/qs16_gemm.h"
#include "src/generated/qs8_gemm.h"
#include "src/operators/gemm/column_params.h"
#include "src/operators/gemm/gemm_plan.h"

namespace kernsmith {
namespace {

// A float convolution with fewer output channels may split its sums, which fills wide vectors.
constexpr size_t kLeastChannelsInOrder = 128;

template <class Fits>
AnyGemmKernel Select(const ConvolutionProblem& layer, const ConvolutionGeometry& geometry,
                     const KernelChoice& choice, Fits fits) {
  const GemmProblem problem = {
      .rows = SaturatingProduct({geometry.output_height, geometry.output_width}),
      .columns = layer.output_channels / layer.groups,
      .depth = DepthOf(layer),
      .right = {.is_constant = true},
      .line_rows = IsPointwise(layer, geometry) ? 0 : geometry.output_width,
  };
  switch (layer.arithmetic) {
    case Arithmetic::kFloat:
      return *SelectGemmKernel<F32GemmKernel>(problem, choice, fits);
    case Arithmetic::kInt16:
      return *SelectGemmKernel<Qs16GemmKernel>(problem, choice, fits);
    case Arithmetic::kQuantized:
    case Arithmetic::kHybrid:  // Never: src/operators/lowbit takes those.
      break;
  }
  return *SelectGemmKernel<Qs8GemmKernel>(problem, choice, fits);
}

bool SuitsFloats(const AnyGemmKernel& kernel, const ConvolutionProblem& layer,
                 const ConvolutionGeometry& geometry, const KernelChoice& choice) {
  // A run shorter than one step is read past, with weights of 0. That would let in a NaN.
  const size_t run = DepthOf(layer).run_length;
  if (run < kernel.tile->depth) return false;
  const bool is_fully_connected = geometry.input_width == 1 && layer.window_height == 1;
  const bool may_split = !is_fully_connected && layer.output_channels < kLeastChannelsInOrder;
  return SumsInOrder(kernel, choice.cpu, run) || kernel.info == choice.forced ||
         (kernel.tile->splits && may_split);
}

bool SharePanels(const GemmTile& a, const GemmTile& b) {
  return a.columns == b.columns && a.depth == b.depth && a.group == b.group && a.lanes == b.lanes &&
         a.input == b.input && a.left == b.left && a.right == b.right;
}

class PackedGemm final : public PackedConvolution {
 public:
  PackedGemm(GemmLayer layer, const AnyGemmKernel& kernel, const KernelChoice& choice)
      : layer_(std::move(layer)), packed_for_(kernel), choice_(choice) {}

  DataType input_type() const override { return packed_for_.tile->input; }

  Result<std::unique_ptr<ConvolutionPlan>> Plan(
      const ConvolutionGeometry& geometry) const override {
    const size_t run = DepthOf(layer_.problem).run_length;
    const auto fits = [&](const AnyGemmKernel& kernel) {
      return SharePanels(*kernel.tile, *packed_for_.tile) &&
             (kernel.tile->sum != DataType::kFloat32 ||
              SumsInOrder(kernel, choice_.cpu, run) == SumsInOrder(packed_for_, choice_.cpu, run));
    };
    return PlanGemm(layer_, Select(layer_.problem, geometry, choice_, fits), geometry, choice_);
  }

 private:
  GemmLayer layer_;
  AnyGemmKernel packed_for_;
  KernelChoice choice_;
};

}  // namespace

AnyGemmKernel SelectConvolutionKernel(const ConvolutionProblem& problem,
                                      const ConvolutionGeometry& expected,
                                      const KernelChoice& choice) {
  // The weights are looked through only when a kernel that narrows them would be the fastest.
  std::vector<DataType> too_narrow;
  const auto fits = [&](const AnyGemmKernel& kernel) {
    const GemmTile& tile = *kernel.tile;
    if (tile.widens_right &&
        (problem.weights == nullptr || std::ranges::count(too_narrow, tile.right) != 0)) {
      return false;
    }
    return tile.sum != DataType::kFloat32 || SuitsFloats(kernel, problem, expected, choice);
  };
  for (;;) {
    const AnyGemmKernel kernel = Select(problem, expected, choice, fits);
    const DataType stored = kernel.tile->right;
    // Any integers can be stored as int8, at the price of repeated steps.
    const bool insists = kernel.info == choice.forced && stored == DataType::kInt8;
    if (!kernel.tile->widens_right || insists || WeightsFit(problem, stored)) return kernel;
    too_narrow.push_back(stored);
  }
}

size_t GemmPackedBytes(const ConvolutionProblem& problem, const ConvolutionGeometry& expected,
                       const KernelChoice& choice) {
  return PackedWeights::MostBytes(SelectConvolutionKernel(problem, expected, choice), problem);
}

Result<std::unique_ptr<PackedConvolution>> PackGemmConvolution(const ConvolutionProblem& problem,
                                                               const ConvolutionGeometry& expected,
                                                               const KernelChoice& choice) {
  if (problem.depthwise) return std::unique_ptr<PackedConvolution>();
  const AnyGemmKernel kernel = SelectConvolutionKernel(problem, expected, choice);
  GemmLayer layer = {.problem = problem, .input_zero_point = InputZeroPoint(problem, *kernel.tile)};
  KERNSMITH_ASSIGN_OR_RETURN(layer.weights, PackedWeights::Pack(kernel, problem, choice));
  layer.problem.weights = layer.problem.bias = nullptr;
  layer.problem.scales = {};
  layer.problem.weight_scales = {};
  return std::unique_ptr<PackedConvolution>(
      std::make_unique<PackedGemm>(std::move(layer), kernel, choice));
}

AnyGemmKernel TypicalGemmKernel(Arithmetic arithmetic, const KernelChoice& choice) {
  constexpr size_t kChannels = 384;
  constexpr size_t kSide = 28;
  return SelectConvolutionKernel(
      {.arithmetic = arithmetic, .input_channels = kChannels, .output_channels = kChannels},
      {kSide, kSide, kSide, kSide}, choice);
}

}  // namespace kernsmith
