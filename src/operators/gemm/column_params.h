// What a layer's epilogue reads: its biases, its scales and its range.
#pragma once

#include <cstddef>
#include <cstdint>

#include "src/kernels/gemm/gemm.h"
#include "src/operators/base/scheduler.h"
#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// The zero point of the input, in the type that the tile reads.
int32_t InputZeroPoint(const ConvolutionProblem& layer, const GemmTile& tile);

EpilogueParams EpilogueOf(const ConvolutionProblem& layer, Requantization mode);

// Writes the ColumnParamsBytes of the panel that has these output channels.
void PackColumnParams(const GemmTile& tile, const ConvolutionProblem& layer, Requantization mode,
                      ItemRange channels, std::byte* target);

}  // namespace kernsmith
