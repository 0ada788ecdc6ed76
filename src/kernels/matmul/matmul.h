// Plain products of matrices, with no epilogue.
#pragma once

#include "src/kernels/gemm/gemm.h"

namespace kernsmith {

inline constexpr char kMatmulFamily[] = "matmul";
using MatmulKernel = GemmKernel<kMatmulFamily>;

}  // namespace kernsmith
