// The inputs of kernel selection.
#pragma once

#include <cstring>
#include <span>
#include <string_view>

#include "kernsmith/options.h"
#include "kernsmith/status.h"
#include "src/configs/cpu.h"
#include "src/kernels/kernel_info.h"
#include "src/kernels/kernel_list.h"

namespace kernsmith {

// Selection is a pure function of this and the problem.
struct KernelChoice {
  Cpu cpu;
  Requantization requantization = Requantization::kFp32;
  // A kernel of any family, shipped or not, which `cpu` can run and whose mode is
  // `requantization`. An operator uses it wherever it fits and otherwise chooses as usual; the
  // caller sees from the operator's kernel whether it was taken. The exception is a kernel that
  // fits but whose precondition on the data fails: that is an InvalidArgument which says why.
  const KernelInfo* forced = nullptr;

  bool Allows(const KernelInfo& kernel) const {
    return cpu.Has(kernel.isa) && (!kernel.requantizes || kernel.requantization == requantization);
  }
};

// Resolves a caller's options, looking for `options.kernel` in `families`.
Result<KernelChoice> ResolveChoice(const KernelOptions& options,
                                   std::span<const KernelList> families);

// The kernel of this name, or null.
const KernelInfo* FindKernel(std::string_view name, std::span<const KernelList> families);

const char* RequantizationName(Requantization mode);
Result<Requantization> ParseRequantization(std::string_view name);

// The whole descriptor, or null if `info` is null or of another family.
template <class Kernel>
const Kernel* KernelCast(const KernelInfo* info) {
  if (info == nullptr || std::strcmp(info->family, Kernel::kFamily) != 0) return nullptr;
  return reinterpret_cast<const Kernel*>(info);  // `info` is the first member.
}

}  // namespace kernsmith
