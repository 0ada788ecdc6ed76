#include "src/operators/convolution/algorithms.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "src/base/errors.h"
#include "src/base/sizes.h"
#include "src/operators/convolution/contain_nan.h"
#include "src/operators/convolution/dense.h"
#include "src/operators/convolution/plain.h"
#include "src/operators/convolution/side_by_side.h"
#include "src/operators/dwconv/unipass_depthwise.h"
#include "src/operators/dwplane/plane_depthwise.h"
#include "src/operators/dwrows/row_depthwise.h"
#include "src/operators/gemm/gemm_convolution.h"
#include "src/operators/lowbit/convolution.h"
#include "src/operators/winograd/winograd_convolution.h"

namespace kernsmith {
namespace {

struct Algorithm {
  EstimateConvolution* estimate;
  PackConvolution* pack;
  bool spreads_nan = false;
  bool has_plain_sums = false;
};

// Of two that cost the same, the earlier wins.
constexpr Algorithm kAlgorithms[] = {
    {EstimateLowbitConvolution, PackLowbitConvolution},
    {EstimateGemmConvolution, PackGemmConvolution},
    {EstimateSideBySide, PackSideBySide, /*spreads_nan=*/true},
    {EstimateWinograd2x2, PackWinograd2x2, /*spreads_nan=*/true},
    {EstimateWinograd4x4, PackWinograd4x4, /*spreads_nan=*/true},
    {EstimateRowDepthwise, PackRowDepthwise},
    {EstimateUnipassDepthwise, PackUnipassDepthwise},
    {EstimatePlaneDepthwise, PackPlaneDepthwise},
    {EstimateDepthwiseAsDense, PackDepthwiseAsDense},
    {EstimatePlainConvolution, PackPlainConvolution, false, /*has_plain_sums=*/true},
};

// Padding a few channels to whole vectors multiplies their weights many times over. That is
// harmless only while they are small.
size_t MostBytesInProportion(const ConvolutionProblem& problem) {
  constexpr size_t kHarmlessBytes = size_t{4} << 20, kGrowth = 10, kBytesPerChannel = 128;
  return SaturatingSum(
      kHarmlessBytes,
      SaturatingSum(SaturatingProduct({problem.weight_bytes(), kGrowth}),
                    SaturatingProduct({problem.output_channels, kBytesPerChannel})));
}

struct Candidate {
  ConvolutionEstimate estimate;
  const Algorithm* algorithm;
};

}  // namespace

PackedResult PackBestAlgorithm(const ConvolutionProblem& problem,
                               const ConvolutionGeometry& expected, const KernelChoice& choice) {
  std::vector<Candidate> candidates;

  for (const Algorithm& algorithm : kAlgorithms) {
    if (problem.needs_plain_sums && !algorithm.has_plain_sums) continue;
    const std::optional<ConvolutionEstimate> estimate =
        algorithm.estimate(problem, expected, choice);
    if (estimate &&
        (estimate->is_forced || estimate->packed_bytes <= MostBytesInProportion(problem))) {
      candidates.push_back({*estimate, &algorithm});
    }
  }
  // The plain algorithm takes every layer, so the list never runs out.
  for (;;) {
    const auto best = std::ranges::min_element(candidates, {}, [](const Candidate& c) {
      return std::pair(!c.estimate.is_forced, c.estimate.cost);
    });
    KERNSMITH_ASSIGN_OR_RETURN(auto packed, best->algorithm->pack(problem, expected, choice));
    if (packed == nullptr) {
      candidates.erase(best);
      continue;
    }
    if (!best->algorithm->spreads_nan || problem.arithmetic != Arithmetic::kFloat) return packed;
    KERNSMITH_ASSIGN_OR_RETURN(auto plain, PackPlainConvolution(problem, expected, choice));
    return ContainNan(std::move(packed), std::move(plain), problem.output_channels);
  }
}

}  // namespace kernsmith
