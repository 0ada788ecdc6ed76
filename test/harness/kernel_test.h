// Registers one test for each kernel variant. Free of googletest, so generated files build fast.
#pragma once

#include <type_traits>

#include "src/kernels/kernel_info.h"

namespace kernsmith::testing {

// Each generated test defines this.
void RegisterKernelTests();

using ErasedCheck = void (*)();
void RegisterErased(const KernelInfo& info, ErasedCheck check,
                    void (*call)(ErasedCheck check, const KernelInfo& info));

// Adds the test FAMILY.NAME, which is skipped where the kernel cannot run.
template <class Kernel>
void Register(const Kernel& kernel, std::type_identity_t<void (*)(const Kernel&)> check) {
  RegisterErased(
      kernel.info, reinterpret_cast<ErasedCheck>(check),
      [](ErasedCheck erased, const KernelInfo& info) {
        reinterpret_cast<void (*)(const Kernel&)>(erased)(reinterpret_cast<const Kernel&>(info));
      });
}

}  // namespace kernsmith::testing
