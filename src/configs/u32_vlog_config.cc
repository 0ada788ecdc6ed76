#include "src/configs/u32_vlog_config.h"

#include "src/generated/u32_vlog.h"

namespace kernsmith {

const U32VlogKernel& SelectU32VlogKernel(const KernelChoice& choice) {
  // Never null: the generator insists on a scalar variant.
  return *SelectKernel<U32VlogKernel>(ShippedU32VlogKernels(), choice,
                                      [](const U32VlogKernel&) { return true; });
}

const U32VlogKernel& U32VlogConfig() {
  static const U32VlogKernel& kernel = SelectU32VlogKernel({.cpu = HostCpu()});
  return kernel;
}

}  // namespace kernsmith
