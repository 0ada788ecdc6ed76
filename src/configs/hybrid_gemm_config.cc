#include "src/configs/hybrid_gemm_config.h"

#include "src/generated/hybrid_gemm.h"

namespace kernsmith {

const HybridGemmKernel& SelectHybridGemmKernel(const KernelChoice& choice, const GemmShape& shape) {
  return CheapestKernel(ShippedHybridGemmKernels(), KernelCast<HybridGemmKernel>(choice.forced),
                        shape, [&](const KernelInfo& kernel) { return choice.Allows(kernel); });
}

const HybridGemmKernel& HybridGemmConfig() {
  static const HybridGemmKernel& kernel = SelectHybridGemmKernel({.cpu = HostCpu()}, kLargeGemm);
  return kernel;
}

}  // namespace kernsmith
