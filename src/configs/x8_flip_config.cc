#include "src/configs/x8_flip_config.h"

#include "src/generated/x8_flip.h"

namespace kernsmith {

const X8FlipKernel& SelectX8FlipKernel(const KernelChoice& choice) {
  // Never null: the generator insists on a scalar variant.
  return *SelectKernel<X8FlipKernel>(ShippedX8FlipKernels(), choice,
                                     [](const X8FlipKernel&) { return true; });
}

const X8FlipKernel& X8FlipConfig() {
  static const X8FlipKernel& kernel = SelectX8FlipKernel({.cpu = HostCpu()});
  return kernel;
}

}  // namespace kernsmith
