#include "src/configs/qs8_dwrows_config.h"

#include "src/generated/qs8_dwrows.h"

namespace kernsmith {

const Qs8DwrowsKernel* SelectQs8DwrowsKernel(const KernelChoice& choice, size_t window,
                                             size_t stride, size_t channels) {
  const auto select = [&](size_t least_channels) {
    return SelectKernel<Qs8DwrowsKernel>(choice, [&](const auto& tile) {
      return HasTile(tile, window, stride, channels) && tile.channels >= least_channels;
    });
  };
  const Qs8DwrowsKernel* best = select(0);
  while (best != nullptr && &best->info != choice.forced) {
    const Qs8DwrowsKernel* wider = select(best->channels + 1);
    if (wider == nullptr) break;
    best = wider;
  }
  return best;
}

}  // namespace kernsmith
