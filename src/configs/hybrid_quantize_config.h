#pragma once

#include "src/configs/kernel_choice.h"
#include "src/kernels/gemm/hybrid_quantize.h"

namespace kernsmith {

const HybridQuantizeKernel& SelectHybridQuantizeKernel(const KernelChoice& choice);

// The selection for HostCpu(), made on first use.
const HybridQuantizeKernel& HybridQuantizeConfig();

}  // namespace kernsmith
