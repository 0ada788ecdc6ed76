#include "src/operators/convolution/pack.h"

#include <utility>

#include "src/base/errors.h"
#include "src/configs/select.h"
#include "src/generated/x8_flip.h"
#include "src/operators/convolution/algorithms.h"
#include "src/operators/convolution/geometry.h"
#include "src/operators/convolution/problem.h"

namespace kernsmith {

Result<ConvolutionWeights> PackConvolutionWeights(const ConvolutionParams& params,
                                                  ImageSize typical, const KernelChoice& choice) {
  KERNSMITH_ASSIGN_OR_RETURN(const OwnedProblem owned, MakeProblem(params, choice.requantization));
  ConvolutionWeights weights = {WithoutArrays(params), owned.problem.arithmetic};
  weights.params.groups = owned.problem.depthwise ? params.input_channels : owned.problem.groups;
  KERNSMITH_ASSIGN_OR_RETURN(
      const BatchGeometry geometry,
      ResolveGeometry(params, typical, weights.arithmetic != Arithmetic::kHybrid));
  KERNSMITH_ASSIGN_OR_RETURN(weights.packed,
                             PackBestAlgorithm(owned.problem, geometry.image, choice));
  if (weights.packed->input_type() != params.input.type) {
    weights.flip = &SelectKernel<X8FlipKernel>(choice);
  }
  return weights;
}

}  // namespace kernsmith
