#include "src/configs/hybrid_quantize_config.h"

#include "src/generated/hybrid_quantize.h"

namespace kernsmith {

const HybridQuantizeKernel& SelectHybridQuantizeKernel(const KernelChoice& choice) {
  // Never null: the generator insists on a scalar variant.
  return *SelectKernel<HybridQuantizeKernel>(ShippedHybridQuantizeKernels(), choice,
                                             [](const HybridQuantizeKernel&) { return true; });
}

const HybridQuantizeKernel& HybridQuantizeConfig() {
  static const HybridQuantizeKernel& kernel = SelectHybridQuantizeKernel({.cpu = HostCpu()});
  return kernel;
}

}  // namespace kernsmith
