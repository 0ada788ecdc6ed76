// How a matrix product is cut up to fit the caches.
#pragma once

#include <cstddef>

#include "src/configs/cpu.h"
#include "src/kernels/gemm/problem.h"

namespace kernsmith {

// The largest block that one call of a kernel gets. Each is a multiple of the tile, or else covers
// the whole problem.
struct GemmBlocks {
  size_t rows;
  size_t columns;
  size_t depth;
};

// For a problem with no size 0. With a constant right side in panels, the depth does not depend on
// the rows, nor in kWindows on the tile's.
GemmBlocks ChooseBlocks(const GemmTile& tile, const GemmProblem& problem, const Cpu& cpu);

}  // namespace kernsmith
