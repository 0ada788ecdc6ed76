#pragma once

#include "src/configs/kernel_choice.h"
#include "src/kernels/gemm/qs8_gemm.h"
#include "src/kernels/gemm/shape.h"

namespace kernsmith {

const Qs8GemmKernel& SelectQs8GemmKernel(const KernelChoice& choice, const GemmShape& shape);

// The selection for HostCpu() and a large layer, made on first use.
const Qs8GemmKernel& Qs8GemmConfig();

}  // namespace kernsmith
