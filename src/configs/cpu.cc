#include "src/configs/cpu.h"

#include <cstdlib>

#include "src/base/errors.h"
#include "src/configs/feature_words.h"

#ifdef __GLIBC__
#include <unistd.h>
#endif

namespace kernsmith {
namespace {

struct Detection {
  Cpu cpu;
  std::string name;
};

[[maybe_unused]] void SetIfKnown(size_t& size, long detected) {
  if (detected > 0) size = static_cast<size_t>(detected);
}

struct CpuinfoVerdict {
  uint64_t shown = 0;
  uint64_t vetoed = 0;
};

#if KERNSMITH_USE_CPUINFO
// On Arm it learns features from the core's name in /proc/cpuinfo. If it does not know the core, as
// under an emulator or on a newer processor, its silence about a feature is no veto.
bool CpuinfoKnowsTheCore() { return cpuinfo_get_core(0)->uarch != cpuinfo_uarch_unknown; }
#endif

// cpuinfo adds what the feature words cannot tell: cache sizes on Arm, and the features that old
// kernels do not report. It also vetoes features that a kernel reports but only some of the cores
// have. Where it fails, as it does without /sys, the words alone serve.
CpuinfoVerdict AskCpuinfo([[maybe_unused]] Detection& detection) {
  CpuinfoVerdict isas;
#if KERNSMITH_USE_CPUINFO
  if (!cpuinfo_initialize()) return isas;
  for (const IsaInfo& info : kIsas) {
    if (const std::optional<bool> shows = CpuinfoShows(info.isa)) {
      (*shows ? isas.shown : isas.vetoed) |= IsaBit(info.isa);
    }
  }
  if (!CpuinfoKnowsTheCore()) isas.vetoed = 0;
  const auto size = [](const cpuinfo_cache* cache) { return cache == nullptr ? 0 : cache->size; };
  SetIfKnown(detection.cpu.l1_bytes, size(cpuinfo_get_l1d_cache(0)));
  SetIfKnown(detection.cpu.l2_bytes, size(cpuinfo_get_l2_cache(0)));
  SetIfKnown(detection.cpu.l3_bytes, size(cpuinfo_get_l3_cache(0)));
  if (detection.name.empty()) detection.name = cpuinfo_get_package(0)->name;
#endif
  return isas;
}

Detection Detect() {
  Detection detection = {.name = ReadBrandName()};
#ifdef __GLIBC__
  SetIfKnown(detection.cpu.l1_bytes, sysconf(_SC_LEVEL1_DCACHE_SIZE));
  SetIfKnown(detection.cpu.l2_bytes, sysconf(_SC_LEVEL2_CACHE_SIZE));
  SetIfKnown(detection.cpu.l3_bytes, sysconf(_SC_LEVEL3_CACHE_SIZE));
#endif
  const CpuinfoVerdict verdict = AskCpuinfo(detection);
  detection.cpu.isas = IsasFrom(ReadFeatureWords(), verdict.shown, verdict.vetoed) & kBuiltIsas;
  if (IsIntel()) detection.cpu.microarchitecture = Microarchitecture::kIceLake;
  if (detection.name.empty()) detection.name = "unknown";
  return detection;
}

const Detection& Detected() {
  static const Detection detection = Detect();
  return detection;
}

Result<Cpu> CapByName(std::string_view name) {
  std::string known;
  for (const IsaInfo& info : kIsas) {
    if ((kArchitectureIsas & IsaBit(info.isa)) == 0) continue;
    if (name == info.name) return DetectedCpu().CappedAt(info.isa);
    known += Concat(known.empty() ? "" : ", ", info.name);
  }
  return InvalidArgument("unknown ISA ", Quote(name), "; ", kArchitecture, " has ", known);
}

}  // namespace

const Cpu& DetectedCpu() { return Detected().cpu; }

const std::string& DetectedCpuName() { return Detected().name; }

Result<Cpu> UsableCpu(std::string_view max_isa) {
  if (!max_isa.empty()) return CapByName(max_isa);
  const char* variable = std::getenv("KERNSMITH_MAX_ISA");
  if (variable == nullptr || *variable == '\0') return DetectedCpu();
  Result<Cpu> cpu = CapByName(variable);
  if (!cpu.ok()) return WithContext(cpu.status(), "KERNSMITH_MAX_ISA");
  return cpu;
}

const Cpu& HostCpu() {
  static const Cpu cpu = [] {
    const Result<Cpu> usable = UsableCpu();
    return usable.ok() ? *usable : DetectedCpu();
  }();
  return cpu;
}

}  // namespace kernsmith
