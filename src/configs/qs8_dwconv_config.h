#pragma once

#include <cstddef>

#include "kernsmith/status.h"
#include "src/base/quantization.h"
#include "src/configs/select.h"
#include "src/kernels/dwconv/qs8_dwconv.h"

namespace kernsmith {

// `weights` is the range of the layer's weights, less their zero point. This fails only if the
// forced kernel holds the window but its method cannot take such weights.
Result<const Qs8DwconvKernel*> SelectQs8DwconvKernel(const KernelChoice& choice, size_t taps,
                                                     size_t channels, CodeRange weights);

}  // namespace kernsmith
