// Consecutive convolutions that run together, a band of rows at a time.
//
// The tensors between them never exist in full. Each has a small buffer that slides down the image,
// so it stays in cache and no row is computed twice. Threads take a share of the last layer's rows
// each, and meet only at the end; they repeat just the few rows that two shares both need.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "src/operators/convolution/layer.h"
#include "src/runtime/step.h"

namespace kernsmith {

inline constexpr size_t kMaxChainStages = 16;

// An elementwise step, applied in place to each band that a convolution has just written.
struct ChainEpilogue {
  const ElementwiseStep* step;
  size_t other_input;  // If the step has two operands: the chain's input that is the other one.
  bool other_is_first;
};

struct ChainStage {
  const ConvolutionLayer* layer;
  size_t element_size;  // Of its output.
  std::vector<ChainEpilogue> epilogues;
};

// The chain reads input 0 and keeps its buffers within about `band_bytes`. `parts` are the steps
// that the stages point into.
std::unique_ptr<const Step> MakeChainStep(std::vector<ChainStage> stages, size_t band_bytes,
                                          std::vector<std::unique_ptr<const Step>> parts);

// The cost of the busiest of `workers` that share the chain, with the rows that it repeats.
double ChainCostPerWorker(std::span<const ChainStage> stages, size_t workers);

}  // namespace kernsmith
