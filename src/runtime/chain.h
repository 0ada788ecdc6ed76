// Consecutive banded steps, such as convolutions, that run together, a band of rows at a time.
//
// The tensors between them never exist in full. Each has a small buffer that slides down the image,
// so it stays in cache and no row is computed twice. Threads take a share of the last link's rows
// each, and meet only at the end; they repeat just the few rows that two shares both need.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "src/operators/base/step.h"

namespace kernsmith {

inline constexpr size_t kMaxChainLinks = 16;

// An elementwise step, applied in place to each band that a link has just written.
struct ChainEpilogue {
  const ElementwiseStep* step;
  // For each input of the step, the chain's input that it is; or kBand.
  static constexpr size_t kBand = SIZE_MAX;
  std::vector<size_t> inputs;
  size_t node;  // Its first, counted from the chain's.
};

struct ChainLink {
  const BandedStep* step;
  size_t node = 0;  // Counted from the chain's first.
  BandedStep::Rows rows = step->rows();
  std::vector<ChainEpilogue> epilogues;
};

// The chain reads input 0 and keeps its buffers within about `band_bytes`. `parts` are the steps
// that the links point into.
std::unique_ptr<const Step> MakeChainStep(std::vector<ChainLink> links, size_t band_bytes,
                                          std::vector<std::unique_ptr<const Step>> parts);

// The cost of the busiest of `workers` that share the chain, with the rows that it repeats.
Cost ChainCostPerWorker(std::span<const ChainLink> links, size_t workers);

}  // namespace kernsmith
