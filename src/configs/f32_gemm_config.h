#pragma once

#include "src/configs/kernel_choice.h"
#include "src/kernels/gemm/f32_gemm.h"
#include "src/kernels/gemm/shape.h"

namespace kernsmith {

const F32GemmKernel& SelectF32GemmKernel(const KernelChoice& choice, const GemmShape& shape);

// The selection for HostCpu() and a large layer, made on first use.
const F32GemmKernel& F32GemmConfig();

}  // namespace kernsmith
