#include "src/operators/convolution/dense.h"

#include <optional>
#include <vector>

#include "src/configs/gemm_cost.h"
#include "src/kernels/lowbit/lowbit_gemm.h"
#include "src/operators/convolution/costs.h"
#include "src/operators/convolution/filter.h"
#include "src/operators/gemm/gemm_convolution.h"
#include "src/operators/lowbit/convolution.h"

namespace kernsmith {
namespace {

ConvolutionProblem AsDense(ConvolutionProblem problem, const void* weights) {
  problem.depthwise = false;
  problem.weights = weights;
  return problem;
}

}  // namespace

std::optional<ConvolutionEstimate> EstimateGemmConvolution(const ConvolutionProblem& problem,
                                                           const ConvolutionGeometry& expected,
                                                           const KernelChoice& choice) {
  if (problem.depthwise || problem.arithmetic == Arithmetic::kHybrid) return std::nullopt;
  // Without the weights, which a kernel that narrows them would have to look through.
  const ConvolutionProblem sizes = problem.WithoutArrays();
  const size_t bytes = GemmPackedBytes(sizes, expected, choice);
  const GemmProblem product = {.rows = expected.output_height * expected.output_width,
                               .columns = problem.output_channels / problem.groups,
                               .depth = {1, problem.depth()},
                               .right = {.is_constant = true}};
  const Cost group = CostOfCycles(
      GemmCycles(*SelectConvolutionKernel(sizes, expected, choice).tile, product, choice.cpu));
  return ConvolutionEstimate{
      .cost = group * static_cast<double>(problem.groups) + CostOfUncachedWeights(bytes),
      .packed_bytes = bytes,
      .is_forced = choice.forced != nullptr &&
                   SelectConvolutionKernel(problem, expected, choice).info == choice.forced};
}

std::optional<ConvolutionEstimate> EstimateLowbitConvolution(const ConvolutionProblem& problem,
                                                             const ConvolutionGeometry& expected,
                                                             const KernelChoice& choice) {
  if (problem.arithmetic != Arithmetic::kHybrid) return std::nullopt;
  // Its inner loops are those of an 8-bit layer.
  ConvolutionProblem on_codes = problem.WithoutArrays();
  on_codes.arithmetic = Arithmetic::kQuantized;
  on_codes.input = on_codes.output = {DataType::kInt8, 1};
  const auto* forced = KernelCast<LowbitGemmKernel>(choice.forced);
  return ConvolutionEstimate{
      .cost = EstimateGemmConvolution(on_codes, expected, {choice.cpu})->cost,
      .packed_bytes = LowbitConvolutionBytes(problem, choice),
      .is_forced = forced != nullptr && forced->layout.bits == 8};
}

std::optional<ConvolutionEstimate> EstimateDepthwiseAsDense(const ConvolutionProblem& problem,
                                                            const ConvolutionGeometry& expected,
                                                            const KernelChoice& choice) {
  if (!problem.depthwise || problem.input_channels != 1 || problem.output_channels == 1) {
    return std::nullopt;
  }
  // Their order does not matter yet.
  return EstimateGemmConvolution(AsDense(problem, problem.weights), expected, choice);
}

PackedResult PackDepthwiseAsDense(const ConvolutionProblem& problem,
                                  const ConvolutionGeometry& expected, const KernelChoice& choice) {
  std::vector<std::byte> filters(problem.weight_bytes());
  CopyFilters(problem, filters.data());
  return PackGemmConvolution(AsDense(problem, filters.data()), expected, choice);
}

}  // namespace kernsmith
