#pragma once

#include <cstddef>

#include "src/configs/select.h"
#include "src/kernels/dwrows/f32_dwrows.h"

namespace kernsmith {

// The best kernel whose tile has `channels`, or any number if that is 0. Null if there is none.
const F32DwrowsKernel* SelectF32DwrowsKernel(const KernelChoice& choice, size_t window,
                                             size_t stride, size_t channels = 0);

}  // namespace kernsmith
