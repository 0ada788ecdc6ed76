#include "src/configs/f32_dwrows_config.h"

#include "src/generated/f32_dwrows.h"

namespace kernsmith {

const F32DwrowsKernel* SelectF32DwrowsKernel(const KernelChoice& choice, size_t window,
                                             size_t stride, size_t channels) {
  return SelectKernel<F32DwrowsKernel>(
      choice, [&](const auto& kernel) { return HasTile(kernel, window, stride, channels); });
}

}  // namespace kernsmith
