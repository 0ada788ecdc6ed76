#pragma once

#include <cstddef>

#include "kernsmith/status.h"
#include "src/base/quantization.h"
#include "src/configs/kernel_choice.h"
#include "src/kernels/dwconv/qs8_dwconv.h"

namespace kernsmith {

// `weights` is the range of the layer's weights, less their zero point. This fails only if the
// forced kernel holds the window but its method cannot take such weights.
Result<const Qs8DwconvKernel*> SelectQs8DwconvKernel(const KernelChoice& choice, size_t taps,
                                                     size_t channels, CodeRange weights);

// The selection for HostCpu() and a wide 3x3 layer with symmetric weights, made on first use.
const Qs8DwconvKernel& Qs8DwconvConfig();

}  // namespace kernsmith
