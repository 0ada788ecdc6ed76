// int16 activations and 8-bit weights, summed exactly and requantized to int16.
#pragma once

#include "src/kernels/gemm/gemm.h"

namespace kernsmith {

inline constexpr char kQs16GemmFamily[] = "qs16_gemm";
using Qs16GemmKernel = GemmKernel<kQs16GemmFamily>;

}  // namespace kernsmith
