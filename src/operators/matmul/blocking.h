// How a matrix product is cut up to fit the caches.
#pragma once

#include <cstddef>

#include "kernsmith/matmul.h"
#include "src/configs/cpu.h"
#include "src/kernels/matmul/matmul.h"

namespace kernsmith {

// The largest block that one call of a kernel gets. Each is a multiple of the tile, or else covers
// the whole problem.
struct MatMulBlocks {
  size_t rows;
  size_t columns;
  size_t depth;
};

// For a valid problem with no size 0.
MatMulBlocks ChooseMatMulBlocks(const MatMulKernel& kernel, const MatMulParams& params,
                                const Cpu& cpu);

// Whether B, read in place, would leave L2 between one strip and the next. It does so well before
// it fills L2: A and C pass through too, and the sets fill unevenly. Taking fewer columns at a time
// is no cure, since they then map to fewer sets.
bool OutgrowsL2(const MatMulKernel& kernel, size_t columns, size_t depth, const Cpu& cpu);

}  // namespace kernsmith
