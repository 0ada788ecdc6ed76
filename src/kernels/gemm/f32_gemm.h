// Floats, with a bias and a clamp.
#pragma once

#include "src/kernels/gemm/gemm.h"

namespace kernsmith {

inline constexpr char kF32GemmFamily[] = "f32_gemm";
using F32GemmKernel = GemmKernel<kF32GemmFamily>;

}  // namespace kernsmith
