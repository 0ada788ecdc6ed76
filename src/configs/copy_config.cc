#include "src/configs/copy_config.h"

#include "src/generated/copy.h"

namespace kernsmith {

const CopyKernel& SelectCopyKernel(const KernelChoice& choice) {
  return *SelectKernel<CopyKernel>(ShippedCopyKernels(), choice,
                                   [](const CopyKernel&) { return true; });
}

}  // namespace kernsmith
