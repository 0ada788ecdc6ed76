// 8-bit activations and weights, requantized to int8 or uint8.
#pragma once

#include "src/kernels/gemm/gemm.h"

namespace kernsmith {

inline constexpr char kQs8GemmFamily[] = "qs8_gemm";
using Qs8GemmKernel = GemmKernel<kQs8GemmFamily>;

}  // namespace kernsmith
