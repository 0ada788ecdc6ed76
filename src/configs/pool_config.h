#pragma once

#include "src/configs/kernel_choice.h"
#include "src/kernels/pooling/pool.h"

namespace kernsmith {

const PoolKernel& SelectPoolKernel(PoolOperation operation, const KernelChoice& choice);

}  // namespace kernsmith
