// Registers one test for each kernel variant. Free of googletest, so generated files build fast.
#pragma once

#include <type_traits>

#include "src/generated/isas.h"
#include "src/kernels/kernel_info.h"

namespace kernsmith::testing {

// Each generated test defines this.
void RegisterKernelTests();

using ErasedCheck = void (*)();
void RegisterErased(const KernelInfo& info, Isa runs_on, ErasedCheck check,
                    void (*call)(ErasedCheck check, const KernelInfo& info));

// Adds the test FAMILY.NAME, which is skipped if the CPU lacks `runs_on`: the ISA that stands in
// for the kernel's own.
template <class Kernel>
void Register(const Kernel& kernel, std::type_identity_t<void (*)(const Kernel&)> check,
              Isa runs_on) {
  RegisterErased(
      kernel.info, runs_on, reinterpret_cast<ErasedCheck>(check),
      [](ErasedCheck erased, const KernelInfo& info) {
        reinterpret_cast<void (*)(const Kernel&)>(erased)(reinterpret_cast<const Kernel&>(info));
      });
}

template <class Kernel>
void Register(const Kernel& kernel, std::type_identity_t<void (*)(const Kernel&)> check) {
  Register(kernel, check, kernel.info.isa);
}

}  // namespace kernsmith::testing
