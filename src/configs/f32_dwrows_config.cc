#include "src/configs/f32_dwrows_config.h"

#include "src/generated/f32_dwrows.h"

namespace kernsmith {

const F32DwrowsKernel* SelectF32DwrowsKernel(const KernelChoice& choice, size_t window,
                                             size_t stride, size_t channels) {
  return SelectKernel<F32DwrowsKernel>(ShippedF32DwrowsKernels(), choice, [&](const auto& kernel) {
    return HasTile(kernel, window, stride, channels);
  });
}

const F32DwrowsKernel& F32DwrowsConfig() {
  static const F32DwrowsKernel& kernel = *SelectF32DwrowsKernel({.cpu = HostCpu()}, 3, 1);
  return kernel;
}

}  // namespace kernsmith
