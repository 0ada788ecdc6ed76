#include "src/configs/f32_dwconv_config.h"

#include <cstdint>

#include "src/generated/f32_dwconv.h"

namespace kernsmith {

const F32DwconvKernel& SelectF32DwconvKernel(const KernelChoice& choice, size_t taps,
                                             size_t channels) {
  const auto* forced = KernelCast<F32DwconvKernel>(choice.forced);
  if (forced != nullptr && forced->tile().Holds(taps)) return *forced;
  // Never null: there is a scalar kernel for any number of taps.
  return *SelectKernel<F32DwconvKernel>(
      choice, [&](const F32DwconvKernel& kernel) { return kernel.tile().Suits(taps, channels); });
}

}  // namespace kernsmith
