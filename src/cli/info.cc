// kernsmith info

#include <algorithm>
#include <cstdio>
#include <string>

#include "src/base/text.h"
#include "src/cli/commands.h"
#include "src/configs/select.h"

namespace kernsmith::cli {
namespace {

// A config lists its kernels best first. Those of lower ISAs serve only what these cannot.
void PrintBestOfConfig(KernelList family, const KernelChoice& choice) {
  const KernelInfo* best = nullptr;
  for (const KernelInfo* kernel : UsableKernels(family, choice.cpu)) {
    if (!choice.Allows(*kernel) || (best != nullptr && kernel->isa != best->isa)) continue;
    std::printf("  %-20s %s\n", best == nullptr ? kernel->family : "", kernel->name);
    best = kernel;
  }
}

}  // namespace

Status InfoCommand(const Invocation& call) {
  const KernelChoice& choice = call.options.choice;
  std::string isas;
  for (const IsaInfo& info : kIsas) {
    if (choice.cpu.Has(info.isa)) isas += Concat(" ", info.name);
  }
  std::printf("CPU: %s (%s)\n", DetectedCpuName().c_str(), kArchitecture);
  std::printf("Caches: L1 %zu KiB, L2 %zu KiB, L3 %zu KiB\n", choice.cpu.l1_bytes >> 10,
              choice.cpu.l2_bytes >> 10, choice.cpu.l3_bytes >> 10);
  std::printf("Core: %s, with the costs of %s\n", DetectedCore().c_str(),
              Describe(choice.cpu.microarchitecture).name);
  std::printf("ISAs:%s\nThreads: %zu\n", isas.c_str(), call.options.workers);
  std::printf("Requantization: %s\n", RequantizationName(choice.requantization));
  std::printf("Each family's kernels for its best ISA (operators choose among them by shape):\n");
  for (const KernelList family : ShippedKernels()) PrintBestOfConfig(family, choice);
  return {};
}

}  // namespace kernsmith::cli
