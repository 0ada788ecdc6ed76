#pragma once

#include "src/configs/kernel_choice.h"
#include "src/kernels/elementwise/u32_vlog.h"

namespace kernsmith {

const U32VlogKernel& SelectU32VlogKernel(const KernelChoice& choice);

// The selection for HostCpu(), made on first use.
const U32VlogKernel& U32VlogConfig();

}  // namespace kernsmith
