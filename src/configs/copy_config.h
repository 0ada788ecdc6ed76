#pragma once

#include "src/configs/kernel_choice.h"
#include "src/kernels/movement/copy.h"

namespace kernsmith {

const CopyKernel& SelectCopyKernel(const KernelChoice& choice);

}  // namespace kernsmith
