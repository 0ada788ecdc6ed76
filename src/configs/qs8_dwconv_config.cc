#include "src/configs/qs8_dwconv_config.h"

#include <cstdint>

#include "src/base/errors.h"
#include "src/generated/qs8_dwconv.h"

namespace kernsmith {

Result<const Qs8DwconvKernel*> SelectQs8DwconvKernel(const KernelChoice& choice, size_t taps,
                                                     size_t channels, CodeRange weights) {
  const auto takes_weights = [&](const Qs8DwconvKernel& kernel) {
    return kernel.min_weight <= weights.min && weights.max <= kernel.max_weight;
  };
  const auto* forced = KernelCast<Qs8DwconvKernel>(choice.forced);
  if (forced != nullptr && forced->tile().Holds(taps)) {
    if (takes_weights(*forced)) return forced;
    return InvalidArgument(forced->info.name, " needs weights from ", forced->min_weight, " to ",
                           forced->max_weight, " because ", forced->limit_reason,
                           "; less their zero point, this layer's hold ",
                           weights.min < forced->min_weight ? weights.min : weights.max);
  }
  // Never null: the scalar kernel for any number of taps has no precondition.
  return SelectKernel<Qs8DwconvKernel>(choice, [&](const Qs8DwconvKernel& kernel) {
    return kernel.tile().Suits(taps, channels) && takes_weights(kernel);
  });
}

}  // namespace kernsmith
