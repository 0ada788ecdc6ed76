// The one function that chooses a kernel.
#pragma once

#include <vector>

#include "src/configs/kernel_choice.h"
#include "src/kernels/kernel_list.h"

namespace kernsmith {

// Those of the list that `cpu` can run, in the same order.
std::vector<const KernelInfo*> UsableKernels(KernelList kernels, const Cpu& cpu);

// A family's config: its shipped kernels that this machine can run, best first, found once.
// The caller includes src/generated/FAMILY.h.
template <class Kernel>
KernelList Config() {
  // Never destroyed: another thread may still be running at exit.
  static const auto& usable = *new std::vector(UsableKernels(Shipped<Kernel>(), DetectedCpu()));
  return usable;
}

// What selection chooses from. Only a CPU that a test has invented needs more than the config.
template <class Kernel>
KernelList Candidates(const Cpu& cpu) {
  return (cpu.isas & ~DetectedCpu().isas) == 0 ? Config<Kernel>() : Shipped<Kernel>();
}

// The forced kernel if `fits` accepts it. Otherwise, of the kernels that the choice allows and
// `fits` accepts, the one of least `cost`, with ties going to the higher priority. Null if there is
// none; the generator sees to it that each kind of work has a scalar kernel.
template <class Kernel, class Fits, class CostOf>
const Kernel* SelectKernel(const KernelChoice& choice, Fits fits, CostOf cost) {
  const auto* best = KernelCast<Kernel>(choice.forced);
  if (best != nullptr && fits(*best)) return best;
  best = nullptr;
  double least = 0;
  for (const KernelInfo* info : Candidates<Kernel>(choice.cpu)) {
    const auto* kernel = reinterpret_cast<const Kernel*>(info);
    if (!choice.Allows(*info) || !fits(*kernel)) continue;
    if (const double own = cost(*kernel); best == nullptr || own < least) {
      best = kernel;
      least = own;
    }
    if (least <= 0) break;
  }
  return best;
}

// By priority alone.
template <class Kernel, class Fits>
const Kernel* SelectKernel(const KernelChoice& choice, Fits fits) {
  return SelectKernel<Kernel>(choice, fits, [](const Kernel&) { return 0.0; });
}

// For a family with one kind of work.
template <class Kernel>
const Kernel& SelectKernel(const KernelChoice& choice) {
  return *SelectKernel<Kernel>(choice, [](const Kernel&) { return true; });
}

// For a family whose descriptors name their `operation`.
template <class Kernel>
const Kernel& SelectOperation(decltype(Kernel::operation) operation, const KernelChoice& choice) {
  return *SelectKernel<Kernel>(choice, [&](const Kernel& k) { return k.operation == operation; });
}

}  // namespace kernsmith
