// Dense convolution and fully connected layers, as matrix products.
#pragma once

#include "kernsmith/types.h"
#include "src/configs/kernel_choice.h"
#include "src/operators/convolution/algorithm.h"

namespace kernsmith {

// Takes every layer that is not depthwise.
PackConvolution PackGemmConvolution;

// The 8-bit type that the chosen kernels read.
DataType GemmInputType(const KernelChoice& choice);

}  // namespace kernsmith
