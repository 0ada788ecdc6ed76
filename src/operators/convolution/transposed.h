// Transposed convolution, as a few ordinary ones.
//
// Along an axis, input x and tap t add to position x * stride + t of the full output. The positions
// with one remainder by the stride, a *phase*, are a convolution of stride 1 with every stride-th
// tap. Phases with equally many taps read the same inputs, so they are one convolution with more
// output channels. An axis has at most two such sets of phases, and a layer at most four parts.
#pragma once

#include <cstddef>
#include <vector>

#include "kernsmith/convolution.h"
#include "src/operators/base/step.h"
#include "src/operators/convolution/pack.h"

namespace kernsmith {

// Immutable. It must outlive the steps that are planned from it.
struct TransposedWeights {
  struct Part {
    ItemRange row_phases;
    ItemRange column_phases;
    ConvolutionWeights weights;  // Its channels are [row phase][column phase][channel].
  };

  ConvolutionParams params;  // Without its weights, scales and bias.
  std::vector<Part> parts;
  std::vector<std::byte> background;  // An output pixel that no tap reaches.
};

// `params` is dense, with one group, no dilation and no explicit padding. The other arguments are
// those of PackConvolutionWeights.
Result<TransposedWeights> PackTransposedWeights(const ConvolutionParams& params, ImageSize typical,
                                                const KernelChoice& choice);

// The output is what is left of the full one without the padding that a convolution from `output`
// would add. It may have any size but 0, and its batch is the input's.
StepResult PlanTransposedConvolution(const TransposedWeights& weights, ImageSize input,
                                     ImageSize output, const Cpu& cpu);

}  // namespace kernsmith
