// 8-bit activations and weights, scaled to floats, with a bias and a clamp.
#pragma once

#include "src/kernels/gemm/gemm.h"

namespace kernsmith {

inline constexpr char kHybridGemmFamily[] = "hybrid_gemm";
using HybridGemmKernel = GemmKernel<kHybridGemmFamily>;

}  // namespace kernsmith
