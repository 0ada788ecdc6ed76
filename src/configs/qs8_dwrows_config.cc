#include "src/configs/qs8_dwrows_config.h"

#include "src/generated/qs8_dwrows.h"

namespace kernsmith {

const Qs8DwrowsKernel* SelectQs8DwrowsKernel(const KernelChoice& choice, size_t window,
                                             size_t stride, size_t channels) {
  return SelectKernel<Qs8DwrowsKernel>(ShippedQs8DwrowsKernels(), choice, [&](const auto& kernel) {
    return HasTile(kernel, window, stride, channels);
  });
}

const Qs8DwrowsKernel& Qs8DwrowsConfig() {
  static const Qs8DwrowsKernel& kernel = *SelectQs8DwrowsKernel({.cpu = HostCpu()}, 3, 1);
  return kernel;
}

}  // namespace kernsmith
