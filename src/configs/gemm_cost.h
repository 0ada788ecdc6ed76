// The one cost model of matrix products, and the choice of a kernel by it.
#pragma once

#include <cmath>
#include <cstddef>

#include "src/configs/costs.h"
#include "src/configs/select.h"
#include "src/kernels/gemm/gemm.h"
#include "src/kernels/gemm/problem.h"

namespace kernsmith {

// The cycles that the tile's kernel takes for the problem, with its packing.
float GemmCycles(const GemmTile& tile, const GemmProblem& problem, const Cpu& cpu);

// The depth at which a strip of the left side takes half of L1.
size_t DepthInL1(const GemmTile& tile, const Cpu& cpu);

// Whether a right side that is read in place would leave L2 between one strip and the next.
bool OutgrowsL2(const GemmTile& tile, const GemmProblem& problem, const Cpu& cpu);

// Whether the kernel adds a float sum's products one by one in the order of the depth, and fuses
// each multiply-add if `cpu` can. All such kernels give the same bytes on CPUs that can.
bool SumsInOrder(const AnyGemmKernel& kernel, const Cpu& cpu, size_t run_length);

// The forced kernel if `fits` accepts it, otherwise the cheapest of the family that it accepts, or
// null. That reads the input type of the best ISA, so that no layer converts for the next.
template <class Kernel, class Fits>
const Kernel* SelectGemmKernel(const GemmProblem& problem, const KernelChoice& choice, Fits fits) {
  const Kernel* first = nullptr;  // Kernels come best ISA first.
  const float lower_isa_factor = CostsOf(choice.cpu).lower_isa_factor;
  return SelectKernel<Kernel>(choice, fits, [&](const Kernel& kernel) {
    if (first == nullptr) first = &kernel;
    if (kernel.tile.input != first->tile.input) return INFINITY;
    return GemmCycles(kernel.tile, problem, choice.cpu) *
           (kernel.info.isa == first->info.isa ? 1 : lower_isa_factor);
  });
}

}  // namespace kernsmith
