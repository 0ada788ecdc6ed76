#pragma once

#include "src/configs/kernel_choice.h"
#include "src/kernels/gemm/hybrid_gemm.h"
#include "src/kernels/gemm/shape.h"

namespace kernsmith {

const HybridGemmKernel& SelectHybridGemmKernel(const KernelChoice& choice, const GemmShape& shape);

// The selection for HostCpu() and a large layer, made on first use.
const HybridGemmKernel& HybridGemmConfig();

}  // namespace kernsmith
