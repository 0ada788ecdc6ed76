#pragma once

#include "src/configs/kernel_choice.h"
#include "src/kernels/flip/x8_flip.h"

namespace kernsmith {

const X8FlipKernel& SelectX8FlipKernel(const KernelChoice& choice);

// The selection for HostCpu(), made on first use.
const X8FlipKernel& X8FlipConfig();

}  // namespace kernsmith
