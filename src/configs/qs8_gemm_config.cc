#include "src/configs/qs8_gemm_config.h"

#include "src/generated/qs8_gemm.h"

namespace kernsmith {

const Qs8GemmKernel& SelectQs8GemmKernel(const KernelChoice& choice, const GemmShape& shape) {
  return CheapestKernel(ShippedQs8GemmKernels(), KernelCast<Qs8GemmKernel>(choice.forced), shape,
                        [&](const KernelInfo& kernel) { return choice.Allows(kernel); });
}

const Qs8GemmKernel& Qs8GemmConfig() {
  static const Qs8GemmKernel& kernel = SelectQs8GemmKernel({.cpu = HostCpu()}, kLargeGemm);
  return kernel;
}

}  // namespace kernsmith
