#pragma once

#include <cstddef>

#include "src/configs/kernel_choice.h"
#include "src/kernels/dwconv/f32_dwconv.h"

namespace kernsmith {

const F32DwconvKernel& SelectF32DwconvKernel(const KernelChoice& choice, size_t taps,
                                             size_t channels);

// The selection for HostCpu() and a wide 3x3 layer, made on first use.
const F32DwconvKernel& F32DwconvConfig();

}  // namespace kernsmith
