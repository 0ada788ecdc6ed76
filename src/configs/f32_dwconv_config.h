#pragma once

#include <cstddef>

#include "src/configs/select.h"
#include "src/kernels/dwconv/f32_dwconv.h"

namespace kernsmith {

const F32DwconvKernel& SelectF32DwconvKernel(const KernelChoice& choice, size_t taps,
                                             size_t channels);

}  // namespace kernsmith
