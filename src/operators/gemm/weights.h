// The weights of a dense layer, as the constant right side of a kernel of the form kWindows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernsmith/status.h"
#include "src/base/buffer.h"
#include "src/kernels/gemm/problem.h"
#include "src/operators/convolution/algorithm.h"
#include "src/operators/gemm/operand.h"

namespace kernsmith {

// A row of the window is one run where its taps adjoin in memory; otherwise each tap is.
GemmDepth DepthOf(const ConvolutionProblem& layer);

// Whether the weights can be stored in this type, which is narrower than they are multiplied in:
// floats exactly, and integers with few steps repeated.
bool WeightsFit(const ConvolutionProblem& layer, DataType stored);

// The offsets that GemmWindows::steps points to.
struct GemmSteps {
  std::vector<uint32_t> table;
  size_t stride = 0;
};

// The panels of every group in turn. Any kernel with the same tile, rows aside, can run on them.
//
// The weights' zero point is subtracted here. Where a difference does not fit in int8, the panel
// repeats that step with what is left over. In trained models a few steps in a hundred do.
class PackedWeights {
 public:
  static Result<PackedWeights> Pack(const AnyGemmKernel& kernel, const ConvolutionProblem& layer,
                                    const KernelChoice& choice);
  // The most that Pack allocates.
  static size_t MostBytes(const AnyGemmKernel& kernel, const ConvolutionProblem& layer);

  // Its columns are whole panels of all the groups, and its depth is that of the longest panel.
  const GemmProblem& problem() const { return problem_; }
  const Operand& panels() const { return panels_; }
  const void* column_params() const { return column_params_.data(); }
  const EpilogueParams& epilogue() const { return epilogue_; }

  // The steps for rows whose runs start at these offsets.
  GemmSteps MakeSteps(std::span<const size_t> run_offsets) const;

 private:
  const GemmTile* tile_ = nullptr;
  GemmDepth depth_;
  GemmProblem problem_;
  Operand panels_;
  Buffer column_params_;
  EpilogueParams epilogue_ = {};
  // For each panel, the steps that it takes again at its end, in rising order.
  std::vector<std::vector<uint32_t>> repeats_;
  size_t most_repeats_ = 0;
};

}  // namespace kernsmith
