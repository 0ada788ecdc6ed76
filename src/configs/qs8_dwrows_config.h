#pragma once

#include <cstddef>

#include "src/configs/kernel_choice.h"
#include "src/kernels/dwrows/qs8_dwrows.h"

namespace kernsmith {

// The best kernel whose tile has `channels`, or the widest if that is 0. Null if there is none.
const Qs8DwrowsKernel* SelectQs8DwrowsKernel(const KernelChoice& choice, size_t window,
                                             size_t stride, size_t channels = 0);

// The selection for 3x3 and stride 1 on HostCpu(), made on first use.
const Qs8DwrowsKernel& Qs8DwrowsConfig();

}  // namespace kernsmith
