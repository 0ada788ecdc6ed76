#include "src/configs/select.h"

namespace kernsmith {

std::vector<const KernelInfo*> UsableKernels(KernelList kernels, const Cpu& cpu) {
  std::vector<const KernelInfo*> usable;
  for (const KernelInfo* kernel : kernels) {
    if (cpu.Has(kernel->isa)) usable.push_back(kernel);
  }
  return usable;
}

}  // namespace kernsmith
