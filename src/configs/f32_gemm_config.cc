#include "src/configs/f32_gemm_config.h"

#include "src/generated/f32_gemm.h"

namespace kernsmith {

const F32GemmKernel& SelectF32GemmKernel(const KernelChoice& choice, const GemmShape& shape) {
  return CheapestKernel(ShippedF32GemmKernels(), KernelCast<F32GemmKernel>(choice.forced), shape,
                        [&](const KernelInfo& kernel) { return choice.Allows(kernel); });
}

const F32GemmKernel& F32GemmConfig() {
  static const F32GemmKernel& kernel = SelectF32GemmKernel({.cpu = HostCpu()}, kLargeGemm);
  return kernel;
}

}  // namespace kernsmith
