#include "src/configs/pool_config.h"

#include "src/generated/pool.h"

namespace kernsmith {

const PoolKernel& SelectPoolKernel(PoolOperation operation, const KernelChoice& choice) {
  return *SelectKernel<PoolKernel>(ShippedPoolKernels(), choice, [&](const PoolKernel& kernel) {
    return kernel.operation == operation;
  });
}

}  // namespace kernsmith
